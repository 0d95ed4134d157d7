"""HTML to PDF/A. Only the template folders and the logo are ever read."""

import atexit
import gc
import io
import mimetypes
import os
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from ews.domain.flaws import LOGO, Flaws, together
from ews.errors import EwsError
from ews.output.flaws import listening
from ews.output.stationery import Stationery, find_asset
from ews.system.workers import Job, Pool

if TYPE_CHECKING:
    from pydyf import PDF
    from weasyprint.urls import URLFetcher, URLFetcherResponse

# Stands for the template folders. No such address is ever opened.
ASSETS = "file:///ews/"
PDF_VARIANT = "pdf/a-2b"
INSTALL_COMMANDS = {
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
}
DEFAULT_MOST_WORKERS = 8
# WeasyPrint's memory grows with each document, so workers are replaced.
DOCUMENTS_PER_WORKER = 250

_one_at_a_time = threading.Lock()


class Printed(NamedTuple):
    content: bytes
    flaws: Flaws | None


def to_pdf(html: str, stationery: Stationery) -> Printed:
    """Lay out one document in this process. The same HTML always gives the same bytes."""
    # Pango's font maps cannot be shared between threads at work.
    with _one_at_a_time, _collection_paused():
        return _writer_for(stationery).write(html)


def pdf_workers(
    stationery: Stationery, documents: int, workers: int | None, timeout_seconds: float
) -> Pool[str, Printed]:
    """Start processes that turn HTML into PDFs: by default one a core, and none to stand idle."""
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    job = Job(
        partial(_write_in_worker, stationery),
        prepare=partial(_prepare_worker, stationery),
        timeout_seconds=timeout_seconds,
        tasks_per_process=DOCUMENTS_PER_WORKER,
    )
    return Pool(job, min(documents, workers or min(cores, DEFAULT_MOST_WORKERS)))


class PdfWriter:
    """The stylesheet, fonts and logo, read once for many documents."""

    def __init__(self, stationery: Stationery) -> None:
        self.weasyprint = _import_weasyprint()
        self.fetcher = _local_fetcher(self.weasyprint.urls, stationery)
        self.fonts = self.weasyprint.text.fonts.FontConfiguration()
        self.images: dict[str, object] = {}
        with listening(ASSETS) as self.flaws_of_stylesheet:
            self.stylesheet = self.weasyprint.CSS(
                string=f'@import "ews.css"; @page {{ size: {stationery.paper} }}',
                base_url=ASSETS,
                url_fetcher=self.fetcher,
                font_config=self.fonts,
            )

    def write(self, html: str) -> Printed:
        """A flawed document is laid out again with the notices that report.html keeps hidden."""
        with listening(ASSETS) as heard:
            content = self._lay_out(html)
        flaws = together([*self.flaws_of_stylesheet, *heard])
        if flaws is None:
            return Printed(content, None)
        notices = [f"#lacks-{what}" for what in ("characters", "files") if getattr(flaws, what)]
        content = self._lay_out(
            html, self.weasyprint.CSS(string=f"{', '.join(notices)} {{ display: block }}")
        )
        # A picture that failed is remembered, and the next document would lack it in silence.
        self.images = {}
        return Printed(content, flaws)

    def _lay_out(self, html: str, *more_styles: object) -> bytes:
        document = self.weasyprint.HTML(string=html, base_url=ASSETS, url_fetcher=self.fetcher)
        content = document.write_pdf(
            finisher=_compress,
            stylesheets=[self.stylesheet, *more_styles],
            font_config=self.fonts,
            cache=self.images,
            pdf_variant=PDF_VARIANT,
        )
        # Pictures that a document holds itself, such as its charts, are of no use to the next.
        for address in [each for each in self.images if each.startswith("data:")]:
            del self.images[address]
        return content


def _compress(_: object, pdf: "PDF") -> None:
    """Left alone, pydyf takes zlib's slowest level, and twice over, for a file 2% smaller."""
    from pydyf import Stream

    for each in pdf.objects:
        if isinstance(each, Stream) and each.compress:
            content = Stream(each.stream).data.partition(b"\nstream\n")[2]
            each.stream = [zlib.compress(content.removesuffix(b"\nendstream"))]
            each.extra["Filter"], each.compress = "/FlateDecode", False


@cache
def _writer_for(stationery: Stationery) -> PdfWriter:
    return PdfWriter(stationery)


@atexit.register
def _free_writers() -> None:
    """WeasyPrint deletes its temporary copies of the fonts only when their writer is freed."""
    if _writer_for.cache_info().currsize:
        _writer_for.cache_clear()
        gc.unfreeze()
        gc.collect()


def _prepare_worker(stationery: Stationery) -> None:
    # Garbage is collected between documents, and what start-up made is never looked at.
    gc.disable()
    _writer_for(stationery)
    gc.freeze()


def _write_in_worker(stationery: Stationery, html: str) -> Printed:
    gc.collect()
    return to_pdf(html, stationery)


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Collecting garbage in mid-layout frees next to nothing, and slows it by a third."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _import_weasyprint() -> ModuleType:
    try:
        # It prints a page of advice when a library is missing.
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError as error:
        command = INSTALL_COMMANDS.get(sys.platform, INSTALL_COMMANDS["linux"])
        raise EwsError(f"PDFs need the Pango library. Install it with: {command}") from error
    return weasyprint


def _local_fetcher(urls: ModuleType, stationery: Stationery) -> "URLFetcher":
    class LocalFetcher(urls.URLFetcher):  # type: ignore[name-defined]
        def fetch(self, url: str, headers: object = None) -> "URLFetcherResponse":
            if not url.startswith(ASSETS):
                return super().fetch(url, headers)
            name = unquote(url.removeprefix(ASSETS))
            path = stationery.logo if name == LOGO else find_asset(name, stationery.overrides)
            if path is None:
                raise FileNotFoundError(name)
            kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
            content = path.read_bytes()
            if name == LOGO:
                _check_picture(content)
            return urls.URLFetcherResponse(url, content, {"Content-Type": kind})

    return LocalFetcher(allowed_protocols=["data"])


def _check_picture(content: bytes) -> None:
    """WeasyPrint would embed a picture that is cut short, and draw any XML as an empty one."""
    from defusedxml import ElementTree
    from PIL import Image, ImageFile, UnidentifiedImageError

    was_lenient, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        Image.open(io.BytesIO(content)).load()
    except UnidentifiedImageError:
        if not ElementTree.fromstring(content, forbid_entities=False).tag.endswith("svg"):
            raise
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = was_lenient

"""HTML to PDF/A. Only the template folders and the logo are ever read."""

import gc
import io
import mimetypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from ews.errors import EwsError
from ews.output.stationery import Stationery, find_asset

# Stands for the template folders. No such address is ever opened.
ASSETS = "file:///ews/"
PDF_VARIANT = "pdf/a-2b"
INSTALL_COMMANDS = {
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
}

_one_at_a_time = threading.Lock()


def to_pdf(html: str, stationery: Stationery) -> bytes:
    """Lay out one document in this process. The same HTML always gives the same bytes."""
    # Pango's font maps cannot be shared between threads at work.
    with _one_at_a_time, _collection_paused():
        return press_for(stationery).print(html)


class Press:
    """The stylesheet, fonts and logo, read once for many documents."""

    def __init__(self, stationery: Stationery) -> None:
        self.weasyprint = _import_weasyprint()
        self.fetcher = _local_fetcher(self.weasyprint.urls, stationery)
        self.fonts = self.weasyprint.text.fonts.FontConfiguration()
        self.images: dict[str, Any] = {}
        self.stylesheet = self.weasyprint.CSS(
            string=f'@import "ews.css"; @page {{ size: {stationery.paper} }}',
            base_url=ASSETS,
            url_fetcher=self.fetcher,
            font_config=self.fonts,
        )

    def print(self, html: str) -> bytes:
        document = self.weasyprint.HTML(string=html, base_url=ASSETS, url_fetcher=self.fetcher)
        return document.write_pdf(
            stylesheets=[self.stylesheet],
            font_config=self.fonts,
            cache=self.images,
            pdf_variant=PDF_VARIANT,
        )


@cache
def press_for(stationery: Stationery) -> Press:
    return Press(stationery)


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


def _local_fetcher(urls: ModuleType, stationery: Stationery) -> Any:
    class LocalFetcher(urls.URLFetcher):  # type: ignore[name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            if not url.startswith(ASSETS):
                return super().fetch(url, headers)
            name = unquote(url.removeprefix(ASSETS))
            path = stationery.logo if name == "logo" else find_asset(name, stationery.overrides)
            if path is None:
                raise FileNotFoundError(name)
            kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
            return urls.URLFetcherResponse(url, path.read_bytes(), {"Content-Type": kind})

    return LocalFetcher(allowed_protocols=["data"])

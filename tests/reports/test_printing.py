import io
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pypdf
import pytest
from PIL import Image

from ews.errors import EwsError
from ews.output import pdf
from ews.output.pdf import pdf_workers, to_pdf
from ews.output.stationery import Stationery, find_asset
from ews.reports.study_figures import draw_tree
from ews.reports.templates import fill

PLAIN = Stationery.of()


def test_a_report_loads_nothing_from_the_network_or_from_other_folders(tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    secret = tmp_path / "secret.png"
    Image.new("RGB", (5, 5)).save(secret)
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/a"
        sources = (address, secret.as_uri(), "../secret.png", "%2e%2e/secret.png", f"%2F{secret}")
        html = f'<link rel="stylesheet" href="{address}">'
        html += f'<link rel="attachment" href="{secret.as_uri()}">'
        html += "".join(f'<img src="{source}">' for source in sources)
        (tmp_path / "templates").mkdir()
        reader = pypdf.PdfReader(io.BytesIO(to_pdf(html, Stationery.of(root=tmp_path)).content))
        server.shutdown()

    assert not asked
    assert not reader.pages[0].images
    assert not reader.attachments


def test_a_workspaces_templates_and_stylesheet_come_first(tmp_path, pages):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "ews.css").write_text('p::after { content: " in house style" }')
    (tmp_path / "templates" / "bank.html").write_text("<p>{{ name }}</p>")
    stationery = Stationery.of(root=tmp_path)

    printed = to_pdf(fill("bank.html", stationery, name="<A&B>"), stationery)

    assert pages(printed.content) == ["<A&B> in house style"]
    assert find_asset("fonts/SourceSans3-Regular.ttf", stationery.overrides).is_file()
    with pytest.raises(EwsError, match="templates folder"):
        fill("bank.html", stationery)


def test_workers_are_replaced_and_give_the_same_bytes_as_this_process(monkeypatch):
    monkeypatch.setattr(pdf, "DOCUMENTS_PER_WORKER", 2)
    documents = [(number, f"<h1>Банк {number}</h1>") for number in range(3)]

    with pdf_workers(PLAIN, 3, 1, 60) as workers:
        first = workers.workers[0].process
        printed = list(workers.do_all(documents, ahead=2))
        assert workers.workers[0].process is not first

    assert printed == [(number, to_pdf(html, PLAIN)) for number, html in documents]
    assert first.returncode == workers.workers[0].process.returncode == 0


def test_a_command_that_prints_leaves_no_temporary_files(simulated, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    arguments = ["--workspace", simulated.root, "report", "model", "--out", tmp_path]

    subprocess.run(
        [sys.executable, "-m", "ews", *arguments],
        env=os.environ | {"TMPDIR": str(temporary)},
        check=True,
    )

    assert list(temporary.iterdir()) == []


def test_a_missing_system_library_gives_the_command_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('no libpango')")
    monkeypatch.syspath_prepend(tmp_path)

    with pdf_workers(PLAIN, 3, 1, 60) as workers, pytest.raises(EwsError, match=r"install .*pango"):
        list(workers.do_all([(1, "a"), (2, "b")], ahead=2))


def test_a_tree_s_conditions_are_whole_text_and_not_loose_letters():
    leaf = {"rows": 5, "cases": 1, "flagged": False}
    split = {"variable": "رأس <المال>", "threshold": 0.05, "low": leaf, "high": leaf}

    drawing, _, laid_over = str(draw_tree(leaf | split)).partition("</svg>")

    assert "رأس" not in drawing
    assert "رأس &lt;المال&gt; ≤ 0.05" in laid_over


def test_our_compression_keeps_all_that_weasyprint_wrote(monkeypatch):
    html = "<h1>Банк</h1><p>A stream of text, and its endstream."

    def streams():
        reader = pypdf.PdfReader(io.BytesIO(to_pdf(html, PLAIN).content), strict=True)
        objects = map(reader.get_object, sorted(reader.xref[0]))
        return [e.get_data() for e in objects if e.get("/Type") not in ("/XRef", "/ObjStm")]

    ours = streams()
    monkeypatch.setattr(pdf, "_compress", None)

    assert len(ours) > 4
    assert ours == streams()

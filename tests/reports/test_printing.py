import io
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pypdf
import pytest
from PIL import Image

from ews.errors import EwsError
from ews.output import pool
from ews.output.pdf import to_pdf
from ews.output.pool import Failure, Pool
from ews.output.stationery import Stationery, find_asset
from ews.reports.templates import fill
from ews.settings.running import ReportSettings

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
        reader = pypdf.PdfReader(io.BytesIO(to_pdf(html, Stationery.of(root=tmp_path))))
        server.shutdown()

    assert not asked
    assert not reader.pages[0].images
    assert not reader.attachments


def test_a_workspaces_templates_and_stylesheet_come_first(tmp_path, pages):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "ews.css").write_text('p::after { content: " in house style" }')
    (tmp_path / "templates" / "bank.html").write_text("<p>{{ name }}</p>")
    stationery = Stationery.of(root=tmp_path)

    pdf = to_pdf(fill("bank.html", stationery, name="<A&B>"), stationery)

    assert pages(pdf) == ["<A&B> in house style"]
    assert find_asset("fonts/SourceSans3-Regular.ttf", stationery.overrides).is_file()
    with pytest.raises(EwsError, match="templates folder"):
        fill("bank.html", stationery)


def test_a_logo_that_is_not_there_names_its_setting(tmp_path):
    with pytest.raises(EwsError, match=r"`logo` under \[reports\]"):
        Stationery.of(ReportSettings(logo="seal.png"), tmp_path)


def test_workers_are_replaced_and_give_the_same_bytes_as_this_process(monkeypatch):
    monkeypatch.setattr(pool, "DOCUMENTS_PER_WORKER", 2)
    documents = [(number, f"<h1>Банк {number}</h1>") for number in range(3)]

    with Pool(PLAIN, 1, 60) as workers:
        first = workers.workers[0].process
        printed = list(workers.print_all(documents))
        assert workers.workers[0].process is not first

    assert printed == [(number, to_pdf(html, PLAIN)) for number, html in documents]
    assert first.returncode == workers.workers[0].process.returncode == 0


def test_a_worker_that_hangs_or_dies_costs_only_its_own_report():
    worker = pool.Worker(PLAIN, 0.2)
    worker.process.send_signal(signal.SIGSTOP)
    assert worker.print("hung") == Failure("Its worker hung, and was stopped after 0.2 seconds.")

    worker.timeout_seconds = 60
    assert worker.print("fine").startswith(b"%PDF")

    worker.process.send_signal(signal.SIGSTOP)
    threading.Timer(0.2, worker.process.kill).start()
    assert worker.print("killed") == Failure("Its worker was killed by signal 9.")
    worker.stop()


def test_a_busy_worker_dies_with_its_parent():
    script = (
        "from ews.output.pool import Worker\n"
        "from ews.output.stationery import Stationery\n"
        "worker = Worker(Stationery.of(), 600)\n"
        "worker.print('ready')\n"
        "worker._send('<p>a long job' * 100_000)\n"
        "print(worker.process.pid, flush=True)\n"
        "worker.process.wait()\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    _, alive = psutil.wait_procs([worker], timeout=5)

    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_missing_system_library_gives_the_command_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('no libpango')")
    monkeypatch.syspath_prepend(tmp_path)

    with Pool(PLAIN, 1, 60) as workers, pytest.raises(EwsError, match=r"install .*pango"):
        list(workers.print_all([(1, "a"), (2, "b")]))

"""What the tests of the analyst's work share."""

import os
import re
import signal
import time
from pathlib import Path

from tests.operation.conftest import SmallSector

LONGEST_WAIT_SECONDS = 180


def quarter(period, **changes):
    return SmallSector(None, None).filings(period, **changes)


def as_parts(files):
    return [("files", (name, content)) for name, content in files.items()]


def upload_by_form(visitor, files, **fields):
    token = re.search(r'name="csrf_token"[^>]* value="(.*?)"', visitor.get("/login").text)[1]
    return visitor.post("/uploads", data={"csrf_token": token, **fields}, files=as_parts(files))


def eventually(find):
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def settled(visitor, address):
    """Ask the API until the work at an address has ended."""

    def ended():
        answer = visitor.get(f"/api/v1{address}").json()
        return answer.get("task", answer)["status"] != "running" and answer

    return eventually(ended)


def workers_of(pid):
    children = (each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children"))
    commands = {int(each): Path(f"/proc/{each}/cmdline") for each in " ".join(children).split()}
    return [each for each, command in commands.items() if b"serve()" in command.read_bytes()]


def kill_worker_of(pid):
    (worker,) = eventually(lambda: workers_of(pid))
    os.kill(worker, signal.SIGKILL)

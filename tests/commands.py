"""Running `ews` in a process of its own, forked from one that has already imported everything.

A test of start-up, or of what is imported, needs a fresh interpreter instead.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

from ews.cli import main
from ews.system.files import PACKAGE

MODULES = sorted(PACKAGE.rglob("[a-z]*.py"))

# A process has only one fork server, so every test that forks must share this list.
FORKING = multiprocessing.get_context("forkserver")
FORKING.set_forkserver_preload(
    [
        __name__,
        # Each fork runs the top of pytest's own script again.
        "pytest",
        *("alembic.command", "filelock", "psycopg", "rich.console", "weasyprint"),
        *(".".join(each.relative_to(PACKAGE.parent).with_suffix("").parts) for each in MODULES),
    ]
)


def run_forked(arguments, environment, input=None):
    with tempfile.TemporaryDirectory() as folder:
        typed, printed, said = streams = [Path(folder, name) for name in ("in", "out", "err")]
        typed.write_text(input or "")
        arguments = list(map(str, arguments))
        process = FORKING.Process(target=_be_ews, args=(arguments, environment, streams, folder))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, printed.read_text(), said.read_text())


def _be_ews(arguments, environment, streams, scratch):
    for number, path in enumerate(streams):
        with path.open("wb" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    sys.stdin = os.fdopen(0)
    os.environ.clear()
    os.environ.update(environment)
    # A fork ends without the clean-up in which libraries remove their temporary files.
    tempfile.tempdir = scratch
    sys.argv = ["ews", *arguments]
    main()

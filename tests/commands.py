"""Running `ews` in a process of its own, forked from one that has already imported everything.

A test of start-up, of what is imported or of signals needs a fresh interpreter instead.
"""

import multiprocessing
import os
import pkgutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess

import ews
from ews.cli import main


@cache
def _forks():
    forks = multiprocessing.get_context("forkserver")
    ours = [each.name for each in pkgutil.walk_packages(ews.__path__, "ews.")]
    # Each fork runs the top of pytest's own script again.
    forks.set_forkserver_preload([__name__, "pytest", "psycopg", "weasyprint", *ours])
    return forks


def run_forked(arguments, environment, input=None):
    with tempfile.TemporaryDirectory() as folder:
        typed, printed, said = streams = [Path(folder, name) for name in ("in", "out", "err")]
        typed.write_text(input or "")
        arguments = list(map(str, arguments))
        process = _forks().Process(target=_be_ews, args=(arguments, environment, streams, folder))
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

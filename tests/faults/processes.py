"""Real processes that start in an instant, and can be killed at a chosen point of their work.

Each is forked from one that has imported the libraries. A kill is placed by counting the changes
that the work makes, so it never falls in the start-up, however busy the machine is.
"""

import os
import resource
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import psutil
import sqlalchemy as sa

from tests.commands import FORKING
from tests.web.analyst import eventually

LONGEST_SECONDS = 300
WRITING_STATEMENTS = ("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")
FILE_CHANGES = ("os.rename", "os.remove", "shutil.rmtree")


def is_writing(statement):
    return statement.lstrip().startswith(WRITING_STATEMENTS)


class Victim(StrEnum):
    WORKER = "the worker"
    ALL = "all the processes"
    FIRST = "the first process"


@dataclass(frozen=True)
class Kill:
    """SIGKILL comes just before a change, or `seconds` into it, but never after the next begins."""

    change: int
    seconds: float
    victim: Victim


@dataclass
class Watcher:
    """Lists, in a file, each statement that writes, each commit, and each change to a file."""

    root: Path
    listing: Path
    kill: Kill | None
    seen: int = 0

    def watch(self):
        self.listed = self.listing.open("w", buffering=1)
        sa.event.listen(sa.Engine, "before_cursor_execute", self._on_statement)
        sa.event.listen(sa.Engine, "commit", lambda _: self.note("COMMIT"))
        sys.addaudithook(self._on_audit_event)

    def note(self, change):
        print(change, file=self.listed)
        if self.kill and self.seen == self.kill.change + bool(self.kill.seconds):
            self._strike()
        elif self.kill and self.seen == self.kill.change:
            threading.Timer(self.kill.seconds, self._strike).start()
        self.seen += 1

    def _on_statement(self, _connection, _cursor, statement, *_):
        if is_writing(statement):
            self.note(" ".join(statement.split()[:3]))

    def _on_audit_event(self, event, arguments):
        is_made = event == "open" and "w" in (arguments[1] or "")
        if is_made or event in FILE_CHANGES:
            path = Path(str(arguments[0]))
            if path.is_relative_to(self.root) and (is_made or path.exists()):
                self.note(f"{event} {path.relative_to(self.root)}")

    def _strike(self):
        first = os.getpgrp()
        pid = {Victim.FIRST: first, Victim.WORKER: os.getpid(), Victim.ALL: -first}
        with suppress(ProcessLookupError):
            os.kill(pid[self.kill.victim], signal.SIGKILL)


class Process:
    """It leads a group of its own, which holds its workers and nothing else."""

    def __init__(self, work, largest_file=None):
        self.output = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self.process = FORKING.Process(target=_lead, args=(work, self.output.name, largest_file))
        self.process.start()

    def finish(self):
        """Return the exit code and what was said, once no worker outlives the process."""
        self.process.join(LONGEST_SECONDS)
        self.process.kill()
        eventually(lambda: not any(map(self._is_alive_in_group, psutil.pids())))
        with self.output:
            said = self.output.read()
        assert "Traceback" not in said, said
        return self.process.exitcode, said

    def _is_alive_in_group(self, pid):
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            is_in_group = os.getpgid(pid) == self.process.pid
            return is_in_group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def _lead(work, output, largest_file):
    os.setpgrp()
    with Path(output).open("a") as said:
        os.dup2(said.fileno(), sys.stdout.fileno())
        os.dup2(said.fileno(), sys.stderr.fileno())
    if largest_file:
        # The system then refuses writes as it does on a full disk, with no need to be root.
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    work()

"""Reading files in a second process while the first stores them.

A thread would only compete for the interpreter, forking is unsafe under the scheduler's threads,
and multiprocessing's spawn runs the caller's script again. So this module is its own program.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, cast

from ews.errors import EwsError
from ews.operations.ingest.receiver import FileReceiver as Reception
from ews.operations.ingest.receiver import ReceivedFile as Arrival

# These keep the first process busy while the second starts.
FILES_READ_AT_HOME = 15
PIPE_BYTES = 2**20


def read_ahead(reception: Reception, paths: Sequence[Path]) -> Generator[Arrival, None, None]:
    """Yield the files in order. The pipe holds the reader to about one file ahead."""
    first, others = paths[:FILES_READ_AT_HOME], paths[FILES_READ_AT_HOME:]
    if len(others) < len(first):
        yield from map(reception.receive, paths)
        return
    with _start_reader(reception, others) as reader:
        try:
            yield from map(reception.receive, first)
            for path in others:
                yield _next_arrival(reader, path)
        finally:
            reader.kill()


def _start_reader(reception: Reception, paths: Sequence[Path]) -> "subprocess.Popen[bytes]":
    with TemporaryFile() as order:
        pickle.dump((reception, paths), order)
        order.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=order,
            stdout=subprocess.PIPE,
            pipesize=PIPE_BYTES,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )


def _next_arrival(reader: "subprocess.Popen[bytes]", path: Path) -> Arrival:
    try:
        arrival = pickle.load(cast(IO[bytes], reader.stdout))
    except (EOFError, pickle.UnpicklingError):
        raise EwsError(
            f"The process that was reading {path} died (code {reader.wait()}). Ingest again."
        ) from None
    if isinstance(arrival, OSError):
        raise arrival
    return cast(Arrival, arrival)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reception, paths = pickle.load(sys.stdin.buffer)
    # Whatever a library prints must not get into the pipe.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(BrokenPipeError):
        for path in paths:
            try:
                reply = reception.receive(path)
            except OSError as archive_failure:
                reply = archive_failure
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()

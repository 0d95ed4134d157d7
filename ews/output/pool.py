"""Many PDFs at once, each worker a fresh interpreter behind a thread of its own.

The usual pools will not do. Forking is unsafe under the scheduler's threads, spawning runs the
caller's script again, and workers that share a queue all fail when one is killed holding it.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Self, TypeVar, cast

from ews.errors import EwsError
from ews.output.stationery import Stationery

T = TypeVar("T")

DEFAULT_MOST_WORKERS = 8
# WeasyPrint's memory grows with each document, so workers are replaced.
DOCUMENTS_PER_WORKER = 250
# Enough waiting work to keep the workers busy while the caller loads its next batch.
DOCUMENTS_AHEAD = 64


@dataclass(frozen=True)
class Failure:
    cause: str


class Worker:
    """One process, started again whenever it has died, hung or done its share."""

    def __init__(self, stationery: Stationery, timeout_seconds: float) -> None:
        self.stationery, self.timeout_seconds = stationery, timeout_seconds
        self._start()

    def print(self, html: str) -> bytes | Failure:
        if self.printed >= DOCUMENTS_PER_WORKER or self.process.poll() is not None:
            self.stop()
            self._start()
        self.printed += 1
        alarm = threading.Timer(self.timeout_seconds, self._give_up)
        alarm.start()
        try:
            self._send(html)
            reply = pickle.load(cast(IO[bytes], self.process.stdout))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            return Failure(self._cause_of_death())
        finally:
            alarm.cancel()
        if isinstance(reply, EwsError):
            raise reply
        return reply

    def stop(self) -> None:
        # Closing its input asks the worker to tidy up and leave.
        with self.process, self.errors, suppress(subprocess.TimeoutExpired):
            try:
                self.process.communicate(timeout=2)
            finally:
                self.process.kill()

    def _start(self) -> None:
        self.printed, self.timed_out = 0, False
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ews.output.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._send(self.stationery)

    def _send(self, message: object) -> None:
        requests = cast(IO[bytes], self.process.stdin)
        pickle.dump(message, requests)
        requests.flush()

    def _give_up(self) -> None:
        self.timed_out = True
        self.process.kill()

    def _cause_of_death(self) -> str:
        code = self.process.wait()
        if self.timed_out:
            return f"Its worker hung, and was stopped after {self.timeout_seconds:g} seconds."
        if code < 0:
            return f"Its worker was killed by signal {-code}."
        self.errors.seek(0)
        last_words = self.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"Its worker failed: {last_words or f'exit code {code}'}."


class Pool:
    """Workers start at once, so that they load WeasyPrint while the caller loads its data."""

    def __init__(self, stationery: Stationery, size: int, timeout_seconds: float) -> None:
        self.workers = [Worker(stationery, timeout_seconds) for _ in range(size)]
        self.idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self.workers:
            self.idle.put(worker)
        self.threads = ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(cancel_futures=True)
        for worker in self.workers:
            worker.stop()

    def print_all(self, documents: Iterable[tuple[T, str]]) -> Iterator[tuple[T, bytes | Failure]]:
        """Yield each document's label with its PDF, or with why there is none, in order."""
        waiting: deque[tuple[T, Future[bytes | Failure]]] = deque()
        for label, html in documents:
            waiting.append((label, self.threads.submit(self._print, html)))
            while waiting and (len(waiting) > DOCUMENTS_AHEAD or waiting[0][1].done()):
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((label, future.result()) for label, future in waiting)

    def _print(self, html: str) -> bytes | Failure:
        worker = self.idle.get()
        try:
            return worker.print(html)
        finally:
            self.idle.put(worker)


def default_size() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, DEFAULT_MOST_WORKERS)

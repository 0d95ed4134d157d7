"""Work done in other processes, each a fresh interpreter behind a thread of its own.

The usual pools will not do. Forking is unsafe under the scheduler's threads, and spawning, as in
multiprocessing and pebble, runs the caller's script again. In loky, one killed worker fails every
waiting task.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, BinaryIO, Generic, Self, TypeVar, cast

from ews.errors import EwsError

Label = TypeVar("Label")
Task = TypeVar("Task")
Result = TypeVar("Result")

PARENT_CHECK_SECONDS = 0.5
SECONDS_TO_LEAVE = 2
# Each time that a pipe is emptied, its thread has to wait for its turn at the interpreter.
PIPE_BYTES = 2**20


@dataclass(frozen=True)
class Job(Generic[Task, Result]):
    """What a worker does. The functions, tasks and results must all pickle.

    An `EwsError` from either function is raised in the caller. Any other error ends the worker.
    """

    do: Callable[[Task], Result]
    # Called as soon as a worker starts, while the caller is still finding its first task.
    prepare: Callable[[], object] | None = None
    timeout_seconds: float | None = None
    tasks_per_process: int | None = None
    # Only Linux holds a worker to this.
    memory_bytes: int | None = None


@dataclass(frozen=True)
class Failure:
    """In place of the result of a task whose worker died or hung."""

    cause: str


class Worker(Generic[Task, Result]):
    """One process, started again whenever it has died, hung or done its share."""

    def __init__(self, job: Job[Task, Result]) -> None:
        self.job = job
        self._start()

    def do(self, task: Task) -> Result | Failure:
        if self.tasks_done == self.job.tasks_per_process or self.process.poll() is not None:
            self.stop()
            self._start()
        self.tasks_done += 1
        alarm = threading.Timer(self.job.timeout_seconds or 0, self._give_up)
        if self.job.timeout_seconds:
            alarm.start()
        try:
            _send(task, cast(IO[bytes], self.process.stdin))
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
                self.process.communicate(timeout=SECONDS_TO_LEAVE)
            finally:
                self.process.kill()

    def _start(self) -> None:
        self.tasks_done, self.timed_out = 0, False
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            pipesize=PIPE_BYTES,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        # If it is dead already, its first task finds that out.
        with suppress(BrokenPipeError):
            _send(self.job, cast(IO[bytes], self.process.stdin))

    def _give_up(self) -> None:
        self.timed_out = True
        self.process.kill()

    def _cause_of_death(self) -> str:
        code = self.process.wait()
        if self.timed_out:
            return f"Its worker hung, and was stopped after {self.job.timeout_seconds:g} seconds."
        if code < 0:
            return f"Its worker was killed by signal {-code}."
        self.errors.seek(0)
        last_words = self.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"Its worker failed: {last_words or f'exit code {code}'}."


class Pool(Generic[Task, Result]):
    """Workers that start at once, and stop when the `with` block ends."""

    def __init__(self, job: Job[Task, Result], size: int) -> None:
        self.workers = [Worker(job) for _ in range(size)]
        self.idle: SimpleQueue[Worker[Task, Result]] = SimpleQueue()
        for worker in self.workers:
            self.idle.put(worker)
        self.threads = ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(cancel_futures=True)
        for worker in self.workers:
            worker.stop()

    def start(self, task: Task) -> Future[Result | Failure]:
        return self.threads.submit(self._do, task)

    def do_all(
        self, tasks: Iterable[tuple[Label, Task]], *, ahead: int
    ) -> Iterator[tuple[Label, Result | Failure]]:
        """Yield each task's label with its result, in order, while up to `ahead` more are done."""
        waiting: deque[tuple[Label, Future[Result | Failure]]] = deque()
        for label, task in tasks:
            waiting.append((label, self.start(task)))
            # One result for each task given, so that the workers never run dry meanwhile.
            if len(waiting) > ahead or (waiting[0][1].done() and len(waiting) > len(self.workers)):
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((label, future.result()) for label, future in waiting)

    def _do(self, task: Task) -> Result | Failure:
        worker = self.idle.get()
        try:
            return worker.do(task)
        finally:
            self.idle.put(worker)


def serve() -> None:
    """Be a worker: read a job and then tasks from standard input, and reply on standard output."""
    threading.Thread(target=_leave_with, args=[os.getppid()], daemon=True).start()
    # Whatever a library prints must not get among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Libraries' temporary files, such as WeasyPrint's fonts, go in one folder that is sure to go.
    with tempfile.TemporaryDirectory() as tempfile.tempdir, suppress(BrokenPipeError):
        _answer(sys.stdin.buffer, replies)
    # Freeing every object first would only keep the caller waiting.
    os._exit(0)


def _answer(requests: BinaryIO, replies: BinaryIO) -> None:
    job = pickle.load(requests)
    if job.memory_bytes and sys.platform == "linux":
        import resource

        # A lower limit may be in force already, and cannot be raised.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (job.memory_bytes, job.memory_bytes))
    refusal = None
    try:
        if job.prepare:
            job.prepare()
    except EwsError as error:
        refusal = error
    while True:
        try:
            task = pickle.load(requests)
        except EOFError:
            return
        try:
            _send(refusal or job.do(task), replies)
        except EwsError as error:
            _send(error, replies)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _leave_with(parent: int) -> None:
    """End even a task that hangs, which would never notice that its input was closed."""
    while os.getppid() == parent:
        time.sleep(PARENT_CHECK_SECONDS)
    # An idle worker has time to leave by itself, and tidily.
    time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)

"""Timing whole commands as a user would run them, start-up included."""

import compileall
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ews.system.files import PACKAGE

Command = Sequence[object]
SAMPLE_EVERY_SECONDS = 0.1
DONE, DONE_BUT_SET_ASIDE = 0, 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def ews(workspace: Path, *arguments: object) -> Command:
    return [sys.executable, "-m", "ews", "--workspace", workspace, *arguments]


def compile_ews() -> None:
    """An installed copy has its bytecode, as every library does. A checkout may have none."""
    compileall.compile_dir(PACKAGE, quiet=1)


def measure(*commands: Command) -> Cost:
    """Run commands in turn. Memory is the peak over a process and all its workers together."""
    peaks = [0]
    start = time.perf_counter()
    for command in commands:
        with tempfile.TemporaryFile() as log:
            words = [str(word) for word in command]
            process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=log)
            threading.Thread(target=_sample, args=(process, peaks), daemon=True).start()
            if process.wait() not in (DONE, DONE_BUT_SET_ASIDE):
                log.seek(0)
                sys.exit(f"{' '.join(words[:8])} failed:\n{log.read().decode()}")
    return Cost(time.perf_counter() - start, max(peaks) / 1e6)


def _sample(process: subprocess.Popen[bytes], peaks: list[int]) -> None:
    while process.returncode is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            family = (parent, *parent.children(recursive=True))
            peaks.append(sum(each.memory_info().rss for each in family))
        time.sleep(SAMPLE_EVERY_SECONDS)


def fresh_copy(folder: Path, copy: Path) -> Path:
    shutil.rmtree(copy, ignore_errors=True)
    return Path(shutil.copytree(folder, copy))

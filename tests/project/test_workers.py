import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from ews.errors import EwsError
from ews.filings.limits import check_file_size
from ews.system.workers import Failure, Job, Pool, Worker


def results(job, tasks):
    with Pool(job, 1) as pool:
        return [result for _, result in pool.do_all(enumerate(tasks), ahead=2)]


def test_a_worker_that_hangs_costs_only_its_own_task():
    hung = Failure("Its worker hung, and was stopped after 2 seconds.")

    assert results(Job(time.sleep, timeout_seconds=2), [0, 600, 0]) == [None, hung, None]


def test_a_worker_that_is_killed_costs_only_its_own_task():
    signals = [signal.SIGCONT, signal.SIGKILL, signal.SIGCONT]
    killed = Failure("Its worker was killed by signal 9.")

    assert results(Job(signal.raise_signal), signals) == [None, killed, None]


def test_a_fault_in_one_task_is_named_and_costs_no_other():
    first, fault, last = results(Job(int), ["1", "one", "3"])

    assert (first, last) == (1, 3)
    assert fault.cause.startswith("Its worker failed: ValueError: invalid literal")


def test_an_error_for_the_user_is_raised_in_the_caller(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**36)

    with pytest.raises(EwsError):
        results(Job(check_file_size), [tmp_path / "huge.csv"])


def test_what_a_task_prints_does_not_spoil_the_replies():
    assert results(Job(os.system), ["echo noise", "exit 0"]) == [0, 0]


def test_a_worker_that_died_while_idle_is_replaced():
    worker = Worker(Job(abs))
    worker.process.kill()
    worker.process.wait()

    assert worker.do(-1) == 1
    worker.stop()


def test_the_callers_script_runs_once_and_a_busy_worker_dies_with_it(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "from ews.system.workers import Job, Worker\n"
        f"print('ran', file=open({str(tmp_path / 'runs')!r}, 'a'), flush=True)\n"
        "worker = Worker(Job(exec))\n"
        "print(worker.process.pid, flush=True)\n"
        f"worker.do('''open({str(tmp_path / 'busy')!r}, 'w')\\nwhile True: pass''')\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        while not (tmp_path / "busy").exists() and parent.poll() is None:
            time.sleep(0.05)
        parent.kill()

    _, alive = psutil.wait_procs([worker], timeout=5)

    assert (tmp_path / "busy").exists()
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert (tmp_path / "runs").read_text() == "ran\n"

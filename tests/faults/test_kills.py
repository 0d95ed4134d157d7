"""SIGKILL at seeded random moments. EWS_TEST_KILLS says how many, over both databases."""

import os
import subprocess
import time
from random import Random

from pypdf import PdfReader

KILLS_PER_DATABASE = int(os.environ.get("EWS_TEST_KILLS", 6)) // 2
# The first part of each command only imports its libraries.
EARLIEST_SHARE = 0.4


def killed_after(site, step, seconds):
    process = site.start(*step)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.kill()
    # This returns only once every worker has let go of the pipe, so none outlives the run.
    process.communicate(timeout=60)
    return process.returncode < 0


def test_the_next_run_ends_as_an_undisturbed_one_would(new_site, steps, undisturbed, request):
    site, seconds = new_site(), []
    for step in steps:
        start = time.monotonic()
        site.do(step)
        seconds.append(time.monotonic() - start)
    assert site.outcome() == undisturbed

    random, kills = Random(request.node.name), 0
    while kills < KILLS_PER_DATABASE:
        site = new_site()
        for step, length in zip(steps, seconds, strict=True):
            kills += killed_after(site, step, length * random.uniform(EARLIEST_SHARE, 1))
            assert all(PdfReader(pdf, strict=True).pages for pdf in site.root.rglob("*.pdf"))
            site.do(step)
        assert site.outcome() == undisturbed

"""A process that turns the HTML on its input into PDFs on its output. See ews.output.pool."""

import gc
import os
import pickle
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import BinaryIO

from ews.errors import EwsError
from ews.output.pdf import press_for

PARENT_CHECK_SECONDS = 0.5
ROOMY_FRAME_SLOTS = 2**16


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    stationery = pickle.load(requests)
    # Garbage is collected between documents, and what start-up made is never looked at.
    gc.disable()
    try:
        press = press_for(stationery)
    except EwsError as error:
        pickle.load(requests)
        _reply(error, replies)
        return
    gc.freeze()
    while True:
        _reply(press.print(pickle.load(requests)), replies)
        gc.collect()


# CPython maps and unmaps a page of its frame stack whenever recursion crosses a page's edge, which
# a layout does thousands of times. One roomy frame at the bottom holds them all, and saves a tenth.
serve.__code__ = serve.__code__.replace(co_stacksize=ROOMY_FRAME_SLOTS)


def _reply(reply: bytes | EwsError, replies: BinaryIO) -> None:
    pickle.dump(reply, replies)
    replies.flush()


def _leave_with(parent: int) -> None:
    """End even a layout that hangs, which would never notice that its input was closed."""
    while os.getppid() == parent:
        time.sleep(PARENT_CHECK_SECONDS)
    time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_leave_with, args=[os.getppid()], daemon=True).start()
    # WeasyPrint keeps its fonts in a temporary folder; this one holds it, and is sure to go.
    with tempfile.TemporaryDirectory() as tempfile.tempdir, suppress(EOFError, BrokenPipeError):
        serve(sys.stdin.buffer, sys.stdout.buffer)
    os._exit(0)


if __name__ == "__main__":
    main()

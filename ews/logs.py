"""Where the log goes when ews runs as a program."""

import logging


def log_to_stderr(*, timed: bool = False) -> None:
    handler = logging.StreamHandler()
    if timed:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("ews")
    log.handlers = [handler]
    log.setLevel(logging.INFO)

"""Downloading the FDIC's filings and failures into the inbox."""

import json
import logging
import os
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from typing import Final

from pydantic import TypeAdapter, ValidationError

from ews.errors import EwsError
from ews.operations.workspace import Workspace
from ews.store.filings import jurisdiction_loaded
from ews.system.files import write_whole
from ews.system.terminal import track

log = logging.getLogger(__name__)

# Files leave the inbox once loaded, so this keeps the digest of each that was fetched.
RECORD: Final = "fetched.json"


@dataclass
class FetchSummary:
    new: list[str] = field(default_factory=list)
    amended: list[str] = field(default_factory=list)

    def describe(self) -> str:
        if not self.new and not self.amended:
            return "The FDIC has nothing new."
        return f"Files put in the inbox: {len(self.new)} new, {len(self.amended)} amended."


def fetch_if_enabled(workspace: Workspace) -> None:
    if workspace.settings.fetch.nightly:
        log.info(fetch_fdic(workspace).describe())


def fetch_fdic(
    workspace: Workspace,
    first: date | None = None,
    last: date | None = None,
    *,
    again: bool = False,
) -> FetchSummary:
    """Fetch the quarters not yet fetched and those lately amended, or with `again` every one.

    Each quarter is recorded as it arrives, so a fetch that was cut short resumes.
    """
    from ews.filings.bankfind import BankFind, quarters_between

    settings, today = workspace.settings.fetch, workspace.today()
    _check_jurisdiction(workspace)
    periods = quarters_between(first or settings.since, min(last or today, today))
    digests, summary = _read_record(workspace), FetchSummary()

    def deliver(name: str, content: bytes | None) -> None:
        if content is not None and (again or digests.get(name) != sha256(content).hexdigest()):
            write_whole(workspace.inbox / name, content)
            (summary.amended if name in digests and not again else summary.new).append(name)
            digests[name] = sha256(content).hexdigest()
            write_whole(workspace.root / RECORD, json.dumps(digests, indent=1).encode())

    fetched = [period for period in periods if _file_name(period) in digests]
    settled = set() if again else set(fetched[::-1][settings.recheck_quarters :])
    api_key = settings.api_key.get_secret_value() if settings.api_key else None
    with closing(BankFind(settings, os.environ.get("EWS_FDIC_API_KEY") or api_key)) as service:
        deliver("fdic_failures.csv", service.failures())
        for period in track([each for each in periods if each not in settled], "Fetching"):
            deliver(_file_name(period), service.filings(period))
    return summary


def _file_name(period: date) -> str:
    return f"fdic_financials_{period:%Y%m%d}.csv"


def _check_jurisdiction(workspace: Workspace) -> None:
    with workspace.database.reading() as connection:
        jurisdiction = workspace.settings.jurisdiction or jurisdiction_loaded(connection)
    if jurisdiction not in (None, "US"):
        raise EwsError(f"This workspace is for {jurisdiction}. US banks need one of their own.")


def _read_record(workspace: Workspace) -> dict[str, str]:
    path = workspace.root / RECORD
    try:
        return TypeAdapter(dict[str, str]).validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise EwsError(
            f"{path} is damaged. Delete it, and every quarter is fetched anew."
        ) from None

"""A client for the FDIC's BankFind service."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Final

import httpx
import tenacity
from pydantic import BaseModel, JsonValue, ValidationError

from ews.domain.periods import month_end, months_between
from ews.errors import EwsError
from ews.filings.limits import MAX_ROWS
from ews.filings.profiles.lookup import built_in_profile
from ews.settings.running import FetchSettings
from ews.system.connections import cause_of, refused_certificate, system_trust

PAGE_ROWS: Final = 10_000
LONGEST_PAUSE_SECONDS: Final = 60
FIRST_PUBLISHED: Final = date(1984, 3, 31)
FAILURE_FIELDS: Final = ("CERT", "NAME", "FAILDATE", "RESTYPE")

# A filing or a failure, by the service's field names.
Fields = dict[str, JsonValue]
Query = dict[str, str | int]


class _Meta(BaseModel):
    total: int


class _Hit(BaseModel):
    data: Fields


class _Reply(BaseModel):
    meta: _Meta
    data: list[_Hit]


class _PassingTroubleError(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.pause_seconds = int(retry_after) if retry_after.isdecimal() else 0


def financial_fields() -> list[str]:
    """The fields to ask for: those that the profile reads."""
    identity = ["CERT", "REPDTE", "NAME", "NAMEFULL", "BKCLASS"]
    return identity + built_in_profile("fdic_api").figure_captions


def quarters_between(first: date, last: date) -> list[date]:
    """The quarter ends that the service can have."""
    start = max(first, FIRST_PUBLISHED)
    months = (month_end(start, later) for later in range(months_between(start, last) + 1))
    periods = [month for month in months if month.month % 3 == 0 and month <= last]
    if not periods:
        raise EwsError(f"No quarter ended between {first} and {last}. Check --from and --to.")
    return periods


class BankFind:
    """Gives a quarter's filings, or all failures, as a CSV file that `read_file` recognises."""

    def __init__(self, settings: FetchSettings, api_key: str | None) -> None:
        self._settings = settings
        proxy = settings.proxy.get_secret_value() if settings.proxy else None
        try:
            self._client = httpx.Client(
                base_url=str(settings.url),
                params={"api_key": api_key} if api_key else None,
                timeout=settings.timeout_seconds,
                proxy=proxy,
                verify=system_trust(),
            )
        except (ValueError, ImportError, httpx.InvalidURL):
            raise EwsError("The proxy must be an address such as http://proxy:3128.") from None

    def close(self) -> None:
        self._client.close()

    def filings(self, period: date) -> bytes | None:
        """Return None for a quarter that is not published yet."""
        fields, day = financial_fields(), f"{period:%Y%m%d}"
        records = self._all("financials", fields, filters=f"REPDTE:{day}")
        by_id = {f"{record.get('CERT')}_{day}": record for record in records}
        if len(by_id) < len(records):
            raise EwsError(f"The FDIC's filings of {period} changed on the way. Fetch again.")
        rows = [record | {"ID": key} for key, record in by_id.items()]
        return _as_csv(["ID", *fields], rows) if rows else None

    def failures(self) -> bytes | None:
        # The oldest failures have no certificate number, and no filings either.
        rows = [record for record in self._all("failures", FAILURE_FIELDS) if record.get("CERT")]
        rows.sort(key=lambda row: [str(row.get(field)) for field in FAILURE_FIELDS])
        return _as_csv(FAILURE_FIELDS, rows) if rows else None

    def _all(self, endpoint: str, fields: Sequence[str], **filters: str) -> list[Fields]:
        # Without sort_order the service ignores sort_by, and pages may overlap.
        query: Query = {
            **filters,
            "fields": ",".join(fields),
            "sort_by": "CERT",
            "sort_order": "ASC",
        }
        records: list[Fields] = []
        while True:
            reply = self._page(endpoint, query | {"limit": PAGE_ROWS, "offset": len(records)})
            records += [hit.data for hit in reply.data]
            if len(records) >= reply.meta.total:
                return records
            if not reply.data or reply.meta.total > MAX_ROWS:
                raise EwsError(
                    f"The FDIC announced {reply.meta.total:,} rows of {endpoint} but gave "
                    f"{len(records):,}. Fetch again later."
                )

    def _page(self, endpoint: str, query: Query) -> _Reply:
        attempts = self._settings.attempts
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingTroubleError),
            stop=tenacity.stop_after_attempt(attempts),
            wait=self._pause,
            reraise=True,
        )
        try:
            return retrying(self._request, endpoint, query)
        except _PassingTroubleError as trouble:
            raise EwsError(
                f"{self._settings.url.host} {trouble} (attempts: {attempts}). Check the network "
                "and [fetch] in ews.toml, then fetch again: finished quarters are kept."
            ) from None

    def _pause(self, state: tenacity.RetryCallState) -> float:
        backoff = tenacity.wait_exponential(self._settings.backoff_seconds)(state)
        asked = getattr(state.outcome and state.outcome.exception(), "pause_seconds", 0)
        return min(max(backoff, asked), LONGEST_PAUSE_SECONDS)

    def _request(self, endpoint: str, query: Query) -> _Reply:
        host = self._settings.url.host
        try:
            response = self._client.get(endpoint, params=query)
        except httpx.TimeoutException:
            raise _PassingTroubleError("did not answer in time") from None
        except httpx.RequestError as error:
            failure = f"could not be reached: {cause_of(error)}"
            if refused_certificate(error):
                raise EwsError(f"{host} {failure}.") from None
            raise _PassingTroubleError(failure) from None
        answer = f"answered {response.status_code} {response.reason_phrase}"
        if response.is_server_error or response.status_code in (408, 429):
            raise _PassingTroubleError(answer, response.headers.get("Retry-After", ""))
        if not response.is_success:
            raise EwsError(f"{host} {answer}. Check url and api_key under [fetch] in ews.toml.")
        try:
            return _Reply.model_validate_json(response.content)
        except ValidationError:
            raise _PassingTroubleError("sent something other than BankFind's JSON") from None


def _as_csv(fields: Sequence[str], rows: Iterable[Fields]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, fields, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(errors="replace")

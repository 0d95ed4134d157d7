"""The settings of the service around them: files, schedule, reports, web and notifications."""

import re
from datetime import date, time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, HttpUrl, SecretStr

from ews.domain.vocabulary import Severity
from ews.language import later
from ews.settings.section import Section


class FetchSettings(Section):
    nightly: bool = Field(False, description="Download what is new from the FDIC before each run.")
    url: HttpUrl = Field(
        HttpUrl("https://api.fdic.gov/banks"), description="The FDIC's BankFind service."
    )
    api_key: SecretStr | None = Field(
        None, examples=["abc123"], description="Optional. `EWS_FDIC_API_KEY` overrides it."
    )
    proxy: SecretStr | None = Field(
        None,
        examples=["http://proxy.example.org:3128"],
        description="Unset: `HTTPS_PROXY` and `NO_PROXY` apply.",
    )
    since: date = Field(
        date(2006, 1, 1), description="How far back to go. The models learn from 2008 to 2012."
    )
    recheck_quarters: int = Field(
        4, ge=0, description="How many of the newest quarters are checked for amendments."
    )
    timeout_seconds: float = Field(60, gt=0, le=3600, description="How long to wait for a reply.")
    attempts: int = Field(5, ge=1, le=20, description="How often to try each request.")
    backoff_seconds: float = Field(
        1, ge=0, le=60, description="The pause after a first failure. It doubles each time."
    )


class IngestSettings(Section):
    decimal_mark: Literal[".", ","] | None = Field(
        None, examples=[","], description="For files that do not settle it. Unset: refuse them."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, examples=["dmy"], description="For files that do not settle it. Unset: refuse them."
    )
    settle_seconds: float = Field(
        2, ge=0, le=600, description="How long a file in the inbox must have been left alone."
    )


class ScheduleSettings(Section):
    nightly_at: time = Field(time(2, 0), description="When the nightly run starts, in `timezone`.")
    monthly_report_day: int = Field(
        1, ge=1, le=28, description="The day from which last month's report is issued."
    )
    retrain_every_months: int | None = Field(
        None, ge=1, examples=[12], description="Train a challenger this often. Unset: never."
    )


class ReportSettings(Section):
    authority: str = Field(
        later("Banking Supervision"),
        max_length=120,
        description="The name at the head of each report.",
    )
    logo: Path | None = Field(
        None, examples=["logo.svg"], description="An SVG, PNG or JPEG file, beside that name."
    )
    marking: str = Field(
        later("Confidential supervisory information"),
        max_length=80,
        description="The confidentiality marking on every page.",
    )
    paper: Literal["A4", "Letter"] = Field("A4", description="The paper size: A4 or Letter.")
    workers: int | None = Field(
        None,
        ge=1,
        le=256,
        examples=[4],
        description="Processes that make PDFs. Unset: one a core, up to eight.",
    )
    timeout_seconds: int = Field(
        120, ge=1, le=86_400, description="How long one bank's PDF may take before it is given up."
    )


class WebSettings(Section):
    host: str = Field("127.0.0.1", description="The address that `ews serve` listens on.")
    port: int = Field(8000, ge=1, le=65535, description="The port that it listens on.")
    public_url: str | None = Field(
        None,
        pattern=r"^https?://[A-Za-z0-9.-]+(:\d+)?$",
        examples=["https://ews.example.org"],
        description="Where users reach the pages behind a proxy. Notifications link to it.",
    )
    trusted_proxies: list[str] = Field(
        ["127.0.0.1", "::1"], description="The proxies whose X-Forwarded-For header is believed."
    )
    session_hours: int = Field(10, ge=1, le=720, description="How long a session lasts at most.")
    idle_minutes: int = Field(60, ge=1, le=43200, description="How long it lasts unused.")
    upload_megabytes: int = Field(
        200, ge=1, le=1000, description="How large the files of one upload may be together."
    )


MailAddress = Annotated[str, Field(pattern=r"^[A-Za-z0-9._%+'-]+@[A-Za-z0-9.-]+$")]


class NotifySettings(Section):
    name_banks: bool = Field(
        False, description="Whether messages may name banks and give reasons. If not, they count."
    )
    lowest_severity: Severity = Field(
        Severity.WATCH, description="Alerts below this severity are not announced."
    )
    mail_to: list[MailAddress] = Field(
        [], examples=[["duty@example.org"]], description="Who gets the digest. Empty: no mail."
    )
    mail_from: MailAddress = Field("ews@localhost", description="Whom the digest is from.")
    smtp_host: str = Field(
        "localhost",
        # As text, pydantic's own engine would compile this, which adds 35 ms to every command.
        pattern=re.compile(r"^[\w:-]{1,63}(\.[\w-]{1,63})*\Z"),
        description="The mail server.",
    )
    smtp_port: int = Field(25, ge=1, le=65535, description="Its port.")
    smtp_security: Literal["starttls", "tls", "none"] | None = Field(
        None,
        examples=["starttls"],
        description="Unset: tls on port 465, else none on this machine and starttls elsewhere.",
    )
    smtp_user: str | None = Field(
        None, examples=["ews"], description="Log in as this user, with `EWS_SMTP_PASSWORD`."
    )
    webhook_url: SecretStr | None = Field(
        None,
        examples=["https://chat.example.org/hooks/abc"],
        description="Where to post the digest as JSON. `EWS_WEBHOOK_URL` overrides it.",
    )
    webhook_card: bool | None = Field(
        None,
        examples=[True],
        description="Whether to add the card that Teams needs. Unset: if the URL is a workflow's.",
    )
    webhook_allow_http: bool = Field(
        False, description="Whether a webhook on another machine may go without TLS."
    )

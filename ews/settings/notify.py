"""Mail and webhook. Nothing is sent until `mail_to` or a webhook's URL is set."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr

from ews.settings.section import Section
from ews.severity import Severity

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
        pattern=r"^[\w:-]{1,63}(\.[\w-]{1,63})*$",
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
    webhook_allow_http: bool = Field(
        False, description="Whether a webhook on another machine may go without TLS."
    )

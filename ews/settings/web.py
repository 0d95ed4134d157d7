"""The browser pages and API."""

from pydantic import Field

from ews.settings.section import Section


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

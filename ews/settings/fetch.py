"""Downloads from regulators."""

from datetime import date

from pydantic import Field, HttpUrl, SecretStr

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

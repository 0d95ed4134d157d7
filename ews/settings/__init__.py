"""A workspace's settings, as read from ews.toml. Every key is optional."""

from typing import Final, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from ews.domain.filing_kinds import INTERIM_RETURN, MAIN_RETURN
from ews.settings.assessing import AlertSettings, IndicatorSettings, ModelSettings, PeerSettings
from ews.settings.income import IncomeSettings
from ews.settings.returns import ReturnName, ReturnSettings
from ews.settings.rules import RuleSettings
from ews.settings.running import (
    FetchSettings,
    IngestSettings,
    NotifySettings,
    ReportSettings,
    ScheduleSettings,
    WebSettings,
)
from ews.settings.section import LanguageCode, Section
from ews.settings.units import UnitChangeSettings

DUE_DAYS_IF_BY_DAY: Final = 5


class Settings(Section):
    frequency: Literal["monthly", "quarterly", "half-yearly", "annual"] | None = Field(
        None,
        examples=["quarterly"],
        description="How often banks file. Unset: found from the data.",
    )
    publication_lag_days: int = Field(
        60, ge=0, le=730, description="Days from a period until its filings count as known."
    )
    filing_due_days: int = Field(
        45, ge=0, le=730, description="Days from a period until its filing is due."
    )
    horizon_months: int = Field(12, ge=1, le=120, description="How far ahead the models look.")
    encoding: str | None = Field(
        None, examples=["cp1251"], description="The encoding of text files. Unset: detected."
    )
    jurisdiction: str | None = Field(
        None,
        pattern="^[A-Z]{2}$",
        examples=["US"],
        description="The country whose rules apply. Unset: that of the sources loaded.",
    )
    language: LanguageCode = Field(
        "en", description="Of reports, pages and mail: `en`, `ru`, `es`, or one that you add."
    )
    currency: str | None = Field(
        None,
        min_length=1,
        max_length=8,
        examples=["KZT"],
        description="The code or sign that is shown with amounts. Unset: none is.",
    )
    amount_unit: int = Field(1000, ge=1, description="The currency units in one stored amount.")
    timezone: ZoneInfo | None = Field(
        None, examples=["Europe/Kyiv"], description="Dates and the schedule. Unset: the machine's."
    )
    database_url: str | None = Field(
        None,
        repr=False,
        examples=["postgresql://ews@localhost/ews"],
        description="Unset: ews.db in the workspace. `EWS_DATABASE_URL` overrides it.",
    )

    unit_changes: list[UnitChangeSettings] = Field([])
    returns: dict[ReturnName, ReturnSettings] = Field(default_factory=dict)
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    income: IncomeSettings = Field(default_factory=IncomeSettings)
    indicators: dict[str, IndicatorSettings] = Field(default_factory=dict)
    peers: PeerSettings = Field(default_factory=PeerSettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    rules: RuleSettings = Field(default_factory=RuleSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    reports: ReportSettings = Field(default_factory=ReportSettings)
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    notify: NotifySettings = Field(default_factory=NotifySettings)

    @property
    def unnamed_return(self) -> str:
        """The return of a file that is dated by the day and names none."""
        by_day = [name for name, each in self.returns.items() if each.is_by_day]
        return by_day[0] if len(by_day) == 1 else INTERIM_RETURN

    def due_days_of(self, return_name: str) -> int:
        declared = self.returns.get(return_name)
        if declared and declared.due_days is not None:
            return declared.due_days
        return DUE_DAYS_IF_BY_DAY if declared and declared.is_by_day else self.filing_due_days

    def lag_days_of(self, return_name: str) -> int:
        """Days until a filing that is loaded late counts as known. Only the main is published."""
        if return_name == MAIN_RETURN:
            return self.publication_lag_days
        if (declared := self.returns.get(return_name)) is None or declared.is_by_day:
            return 0
        return min(self.publication_lag_days, self.due_days_of(return_name))

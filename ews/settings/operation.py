"""When the nightly run happens, and how it turns findings into alerts."""

from datetime import time

from pydantic import Field

from ews.settings.section import Section


class ScheduleSettings(Section):
    nightly_at: time = Field(time(2, 0), description="When the nightly run starts, in `timezone`.")
    monthly_report_day: int = Field(
        1, ge=1, le=28, description="The day from which last month's report is issued."
    )
    retrain_every_months: int | None = Field(
        None, ge=1, examples=[12], description="Train a challenger this often. Unset: never."
    )


class AlertSettings(Section):
    high_probability: float = Field(
        0.05, gt=0, lt=1, description="The probability of failure from which an alert is high."
    )
    critical_probability: float = Field(
        0.25, gt=0, le=1, description="The probability of failure from which it is critical."
    )
    sound_filings_to_clear: int = Field(
        2, ge=1, description="How many sound filings in a row clear an alert."
    )
    periods_until_stopped: int = Field(
        3, ge=2, description="A bank this many periods behind has stopped filing."
    )

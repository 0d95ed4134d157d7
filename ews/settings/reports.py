"""How reports look and are made."""

from ews.settings.section import Section


class ReportSettings(Section):
    pass

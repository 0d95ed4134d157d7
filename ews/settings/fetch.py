"""Downloads from regulators."""

from ews.settings.section import Section


class FetchSettings(Section):
    pass

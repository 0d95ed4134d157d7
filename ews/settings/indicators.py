"""A supervisor's own indicators, and peer groups."""

from ews.settings.section import Section


class IndicatorSettings(Section):
    pass


class PeerSettings(Section):
    pass

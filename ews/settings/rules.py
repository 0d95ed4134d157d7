"""Supervisory limits."""

from ews.settings.section import Section


class RuleSettings(Section):
    pass

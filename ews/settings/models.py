"""Training and cut-offs."""

from ews.settings.section import Section


class ModelSettings(Section):
    pass

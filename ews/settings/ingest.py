"""How files are taken in."""

from ews.settings.section import Section


class IngestSettings(Section):
    pass

"""Mail and webhook."""

from ews.settings.section import Section


class NotifySettings(Section):
    pass

"""The browser pages and API."""

from ews.settings.section import Section


class WebSettings(Section):
    pass

"""Filling in the forms that a page offers, hidden fields and all, as a browser does."""

import tinyhtml5


def parsed(page):
    return tinyhtml5.parse(page.text, namespace_html_elements=False)


class Form:
    """The form on a page that is sent to `action`."""

    def __init__(self, visitor, page, action):
        page = visitor.get(page) if isinstance(page, str) else page
        self.visitor, self.action = visitor, action
        self.element = parsed(page).find(f".//form[@action='{action}']")
        assert self.element is not None, f"The page has no form for {action}"

    @property
    def values(self):
        found = {}
        for each in self.element.iterfind(".//*[@name]"):
            if each.tag == "select":
                chosen = each.findall(".//option[@selected]") or each.findall(".//option")
                found[each.get("name")] = chosen[0].get("value", chosen[0].text)
            elif each.tag in ("input", "textarea"):
                found[each.get("name")] = each.get("value", each.text or "")
        return found

    @property
    def text(self):
        return " ".join("".join(self.element.itertext()).split())

    def send(self, **typed):
        fields = {name: text.replace("\n", "\r\n") for name, text in (self.values | typed).items()}
        return self.visitor.post(self.action, data=fields, follow_redirects=True)

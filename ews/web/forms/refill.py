"""Putting drafts back into a finished page, whichever template made its forms."""

from collections.abc import Callable, Iterable
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import tinyhtml5

from ews.web.forms.drafts import Draft
from ews.web.forms.submission import Submission
from ews.web.inputs import BOOKKEEPING

NEVER_FILLED = ("hidden", "password", "file", "submit")


def refill(html: str, drafts: Iterable[Draft], explain: Callable[[Draft, bool], str]) -> str:
    """`explain` gives the HTML that goes with a draft, given whether its form is still there."""
    page = _parsed(html)
    parents = {child: parent for parent in page.iter() for child in parent}
    for draft in drafts:
        form = next((each for each in page.iter("form") if _came_from(draft.sent, each)), None)
        place = form if form is not None else [*page.iter("body"), *page.iter("main")][-1]
        place[:0] = _parsed(explain(draft, form is not None)).findall("body/*")
        for control in _controls(form) if form is not None else ():
            _fill(
                control, [text for name, text in draft.sent.fields if name == control.get("name")]
            )
        while place in parents:
            place = parents[place]
            if place.tag == "details":
                # Of those with one name, a browser would open only the first.
                place.attrib.pop("name", None)
                place.set("open", "")
    return "<!doctype html>\n" + ElementTree.tostring(page, "unicode", "html")


def _parsed(html: str) -> Element:
    page = tinyhtml5.parse(html, namespace_html_elements=False)
    # HTML writes a chart's tags with no namespace. Comments have no name at all.
    for element in (each for each in page.iter() if isinstance(each.tag, str)):
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
    return page


def _came_from(sent: Submission, form: Element) -> bool:
    """Forms that are sent to one address differ in their hidden fields."""
    actions = [form.get("action", ""), *(b.get("formaction", "") for b in form.iter("button"))]
    hidden = {
        (each.get("name"), each.get("value", ""))
        for each in form.iterfind(".//input[@type='hidden']")
        if each.get("name") not in BOOKKEEPING
    }
    return (
        form.get("method", "").lower() == "post"
        and sent.action in (unquote(urlsplit(each).path) for each in actions)
        and hidden <= set(sent.fields)
        and any(each.get("type") != "hidden" for each in _named(form))
    )


def _named(form: Element) -> list[Element]:
    return [e for e in form.iterfind(".//*[@name]") if e.tag in ("input", "textarea", "select")]


def _controls(form: Element) -> list[Element]:
    return [each for each in _named(form) if each.get("type") not in NEVER_FILLED]


def _fill(control: Element, values: list[str]) -> None:
    if control.tag == "select":
        for option in control.iter("option"):
            _mark(option, "selected", option.get("value", option.text) in values)
    elif control.get("type") in ("checkbox", "radio"):
        _mark(control, "checked", control.get("value", "on") in values)
    elif values and control.tag == "textarea":
        control.text = values[0]
    elif values:
        control.set("value", values[0])


def _mark(element: Element, name: str, is_set: bool) -> None:
    element.attrib.pop(name, None)
    if is_set:
        element.set(name, "")

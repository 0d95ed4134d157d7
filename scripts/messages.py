"""Bring the .po files up to date with the code. A test fails while they are stale."""

import ast
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir

from ews.domain.built_in import BUILT_IN, LABELS_WHEN_READY
from ews.domain.items import ITEMS
from ews.language.catalogues import SHIPPED, parse_catalogue
from ews.language.editing import brought_up_to_date
from ews.models.starter.lessons import shipped_lessons

ROOT = Path(__file__).parent.parent
# Each function, and which of its arguments are the messages.
KEYWORDS = {"tr": None, "later": None, "trn": (1, 2), "trc": ((1, "c"), 2)}
KEYWORDS |= {"recorded": None, "recorded_n": (1, 2)}
# The shipped files whose values under these keys are shown.
DECLARED = {
    "ews/rules/*.toml": ("title", "citation", "name", "label"),
    "ews/stress/scenarios/*.toml": ("title", "source"),
}


def _in_python(source, keywords, comment_tags, options):
    """Babel's own extractor misses a call inside an f-string."""
    for node in ast.walk(ast.parse(source.read())):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in keywords:
            texts = [each.value if isinstance(each, ast.Constant) else None for each in node.args]
            yield node.lineno, name, tuple(texts), []


METHODS = {
    "ews": [("**.py", _in_python)],
    "templates": [("**.html", "jinja2"), ("**.txt", "jinja2")],
}


def extracted() -> Catalog:
    """Return every English message, with the files that use it."""
    catalogue = Catalog(project="ews")
    for folder, methods in METHODS.items():
        options = {"**": {"silent": "false"}}
        found = extract_from_dir(ROOT / folder, methods, options, KEYWORDS)
        for file, _, message, _, context in found:
            place = f"{folder}/{Path(file).as_posix()}"
            catalogue.add(message, locations=[(place, None)], context=context)
    for file, label in _labels():
        catalogue.add(label, locations=[(file, None)])
    return catalogue


def _labels() -> Iterator[tuple[str, str]]:
    yield from (("ews/domain/items.py", item.label) for item in ITEMS.values())
    labels = [*(each.label for each in BUILT_IN.values()), *LABELS_WHEN_READY.values()]
    yield from (("ews/domain/built_in.py", label) for label in labels)
    for lesson in shipped_lessons():
        for label in (lesson.source.country, lesson.source.publisher):
            yield "ews/models/starter/lessons.json", label
    for pattern, keys in DECLARED.items():
        for path in sorted(ROOT.glob(pattern)):
            file, table = path.relative_to(ROOT).as_posix(), tomllib.loads(path.read_text("utf-8"))
            yield from ((file, each) for each in _under(keys, table))


def _under(keys: tuple[str, ...], table: dict[str, object]) -> Iterator[str]:
    for key, value in table.items():
        if key in keys and isinstance(value, str):
            yield value
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from _under(keys, inner)


if __name__ == "__main__":
    messages = extracted()
    for each in SHIPPED.glob("*.po"):
        each.write_bytes(brought_up_to_date(parse_catalogue(each), messages, keep_obsolete=False))

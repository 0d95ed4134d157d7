"""File names for reports that are safe on any system, and differ whenever their subjects do."""

import hashlib
import re
from datetime import date

PLAIN_ID = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{0,59}")
LONGEST_PART_BYTES = 60


def bank_report_name(bank_id: str, bank_name: str, period: date) -> str:
    return f"{distinct(bank_id)}_{_slug(bank_name.lower()) or 'bank'}_{period}.pdf"


def monthly_report_stem(month: date, examiner: str | None, region: str | None) -> str:
    scope = {"examiner": examiner, "region": region}
    parts = (f"_{label}-{distinct(value)}" for label, value in scope.items() if value)
    return f"monthly_{month:%Y-%m}{''.join(parts)}"


def distinct(text: str) -> str:
    """Return plain text as it is, and any other made plain with a digest to tell it apart."""
    if PLAIN_ID.fullmatch(text):
        return text
    return f"{_slug(text) or 'id'}+{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def with_language(path: str, language: str, usual: str) -> str:
    """A report in another language than the workspace's is no new edition of that one."""
    stem, _, ending = path.rpartition(".")
    return path if language == usual else f"{stem}_{language}.{ending}"


def with_edition(path: str, edition: int) -> str:
    stem, _, ending = path.rpartition(".")
    return path if edition == 1 else f"{stem}.v{edition}.{ending}"


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", text))
    return words.encode()[:LONGEST_PART_BYTES].decode(errors="ignore").strip("-")

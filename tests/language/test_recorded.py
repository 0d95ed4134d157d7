"""Sentences that are recorded in English, and read in another language."""

import pickle
from datetime import date

import pytest

from ews.errors import EwsError
from ews.language import reading_in, tr
from ews.language.catalogues import load_language
from ews.language.recorded import (
    digits,
    first_few,
    joined,
    localised,
    recorded,
    recorded_n,
)
from ews.reports.reasons import say

RUSSIAN = """
msgid ""
msgstr "Plural-Forms: nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);\\n"

msgid "{count} row of {day} is off by {share}."
msgid_plural "{count} rows of {day} are off by {share}."
msgstr[0] "{count} строка на {day} расходится на {share}."
msgstr[1] "{count} строки на {day} расходятся на {share}."
msgstr[2] "{count} строк на {day} расходятся на {share}."

msgid "{file} is wrong: {fault}"
msgstr "Ошибка в {file}: {fault}"
"""  # noqa: E501


@pytest.fixture
def russian(tmp_path):
    (tmp_path / "ru.po").write_text(RUSSIAN, "utf-8")
    return load_language("ru", tmp_path)


def fault(rows: int, file: str = "a.csv") -> str:
    inner = recorded_n(
        "{count} row of {day} is off by {share}.",
        "{count} rows of {day} are off by {share}.",
        rows,
        day=date(2024, 3, 31),
        share=digits("2.5%"),
    )
    return recorded("{file} is wrong: {fault}", file=file, fault=inner)


@pytest.mark.parametrize(
    ("rows", "words"),
    [(21, "21 строка"), (3, "3 строки"), (1005, "1\xa0005 строк ")],
)
def test_a_sentence_takes_the_readers_plurals_numbers_and_dates(russian, rows, words):
    made = fault(rows)
    with reading_in(russian):
        assert say(made).startswith(f"Ошибка в a.csv: {words}")
        assert "31 марта 2024" in say(made)
        assert say(made).endswith("2,5\xa0%.")
        assert say(made.wording) == tr("{fault}", fault=made) == say(made)


def test_a_sentence_is_english_whatever_language_it_was_made_in(russian):
    with reading_in(russian):
        made = fault(1005)
    assert made == say(made.wording) == "a.csv is wrong: 1,005 rows of 2024-03-31 are off by 2.5%."


def test_an_error_keeps_its_wording_on_the_way_from_another_process(russian):
    error = pickle.loads(pickle.dumps(EwsError(joined([fault(1), "As typed."]))))
    with reading_in(russian):
        assert localised(str(error)).startswith("Ошибка")
        assert localised(str(error)).endswith(". As typed.")


def test_a_users_text_stays_as_it_is(russian):
    with reading_in(russian):
        assert "{fault} 1,000.5" in localised(fault(1, file="{fault} 1,000.5"))
        assert localised("{file} is wrong: {fault}") == "{file} is wrong: {fault}"


def test_a_list_that_is_cut_says_so():
    assert first_few("abcd", 2) == "a, b and 2 more"
    assert first_few("ab", 2) == "a, b"

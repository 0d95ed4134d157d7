"""The catalogues that ship are whole, and a workspace's own file adds to them."""

from dataclasses import replace
from datetime import date

import pytest

from ews.domain.phrases import ordinal
from ews.domain.reasons import AssignedTo, TooFewPeers
from ews.errors import EwsError
from ews.language import reading_in, tr, trn
from ews.language.catalogues import SHIPPED, load_language, parse_catalogue, read_catalogue
from ews.operations.languages import list_languages, write_catalogue
from ews.operations.trouble import list_trouble
from ews.output import words
from ews.reports.peer_groups import say_peer_group
from ews.reports.reasons import say
from ews.settings import Settings
from scripts.messages import extracted

NBSP = "\xa0"


def keys(catalogue):
    return {(each.context, each.id) for each in catalogue if each.id}


@pytest.fixture(scope="module")
def in_the_code():
    return keys(extracted())


@pytest.fixture
def own_file(sqlite_workspace):
    def write(code, text):
        sqlite_workspace.languages.mkdir(exist_ok=True)
        (sqlite_workspace.languages / f"{code}.po").write_text(text, "utf-8")
        return sqlite_workspace.language(code)

    return write


@pytest.mark.parametrize("code", ["ru", "es"])
def test_a_shipped_catalogue_translates_every_message_and_keeps_its_values(code, in_the_code):
    path = SHIPPED / f"{code}.po"

    assert keys(parse_catalogue(path)) == in_the_code, "Run `make messages`."
    # Reading refuses a placeholder that differs, and drops what is empty or fuzzy.
    assert keys(read_catalogue(path)) == in_the_code


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ["−1,234.5", "12.5%", "31 March 2009", "KZT 4.2 billion"]),
        ("ru", ["−1 234,5", "12,5 %", "31 марта 2009", "4,2 млрд KZT"]),
        ("es", ["−1.234,5", "12,5 %", "31 de marzo de 2009", "KZT 4,2 mil millones"]),
        ("es_MX", ["−1,234.5", "12.5%", "31 de marzo de 2009", "KZT 4.2 mil millones"]),
    ],
)
def test_numbers_dates_and_money_are_written_the_local_way(code, expected):
    with reading_in(load_language(code, currency="KZT")):
        day = words.day(date(2009, 3, 31))
        written = [words.number(-1234.5, 1), words.percent(0.125), day, words.amount(4.2e9)]

    assert [each.replace(NBSP, " ") for each in written] == expected


@pytest.mark.parametrize(
    ("banks", "word"), [(2, "2 банка"), (5, "5 банков"), (11, "11 банков"), (21, "21 банк")]
)
def test_russian_has_its_three_plural_forms(banks, word):
    with reading_in(load_language("ru")):
        said = say(TooFewPeers("Север", banks))

    assert said.replace(NBSP, " ").rstrip(".").endswith(word)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("All banks", "All banks"),
        ("Assets under 300m", "Assets under USD 300m"),
        (
            "Savings bank, systemic, assets 1bn to 3.5bn",
            "Savings bank, systemic, assets USD 1bn to USD 3.5bn",
        ),
        ("Assets 10bn and over", "Assets USD 10bn and over"),
        ("credit unions", "credit unions"),
    ],
)
def test_a_size_group_names_the_currency(name, expected):
    with reading_in(load_language("en", currency="USD")):
        assert say_peer_group(name).replace(NBSP, " ") == expected


def test_one_entry_corrects_a_language_and_the_rest_stays(own_file):
    language = own_file("es", 'msgid "Assigned to {assignee}."\nmsgstr "Lo lleva {assignee}."\n')

    with reading_in(language):
        assert say(AssignedTo("{Ana}")) == "Lo lleva {Ana}."
        assert tr("Total assets") != "Total assets"


def test_a_new_language_gets_its_plurals_and_months_and_english_for_the_rest(own_file):
    forms = "".join(
        f'msgstr[{n}] "{{count}} {w}"\n' for n, w in enumerate(["bank", "banki", "banków"])
    )
    language = own_file(
        "pl", f'\ufeffmsgid "{{count}} bank"\nmsgid_plural "{{count}} banks"\n{forms}'
    )

    with reading_in(language):
        counted = [trn("{count} bank", "{count} banks", each) for each in (1, 3, 5)]
        assert counted == ["1 bank", "3 banki", "5 banków"]
        assert (words.day("2024-03-31"), ordinal(2)) == ("31 marca 2024", "2nd")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('msgid "Until {day}."\nmsgstr "Jusque-là."', "line 1: the translation lacks {day}"),
        ('msgid "Until {day}."\nmsgstr "{day} {jour}"', "the English has no {jour}"),
        ('msgid "Until {day}."\nmsgstr "{day} {day.year}"', "the English has no {day.year}"),
        ('msgid "Until {day}."\nmsgstr "{day} {day:>9}"', "the English has no {day:>9}"),
        ('msgid "Until {day}."\nmsgstr "{day"', "brace that is not paired"),
        ('msgctxt "CLDR date pattern"\nmsgid "d MMMM y"\nmsgstr "j mois a"', "pattern of a date"),
        ('msgid "{count} bank"\nmsgid_plural "{count} banks"\nmsgstr[0] "banque"', "plural forms"),
        ("Until = Jusque", "not a valid .po file"),
    ],
)
def test_a_translation_that_would_lose_a_figure_is_left_out_and_is_trouble(
    own_file, sqlite_workspace, entry, cause
):
    with reading_in(own_file("fr", entry + "\n")):
        assert tr("Until {day}.", day=5) == "Until 5."

    [trouble] = [e for e in list_trouble(sqlite_workspace).records() if e["topic"] == "settings"]
    assert "left out. languages/fr.po" in trouble["message"]
    assert cause in trouble["message"]
    with pytest.raises(EwsError, match=r"fr\.po"):
        list_languages(sqlite_workspace)


def test_one_slip_costs_neither_the_other_corrections_nor_the_language_that_ships(own_file):
    slip = 'msgid "Assigned to {assignee}"\nmsgstr "De {persona}"\n'

    with reading_in(own_file("es", f'{slip}\nmsgid "Deadline"\nmsgstr "Vencimiento"\n')):
        assert tr("Deadline") == "Vencimiento"
        assert tr("Assigned to {assignee}", assignee="Ana") == "Asignación a Ana"


@pytest.mark.parametrize(
    ("code", "cause"), [("fr", "no translation into fr"), ("../x", "not the code")]
)
def test_an_unknown_language_is_refused(sqlite_workspace, code, cause):
    with pytest.raises(EwsError, match=cause):
        sqlite_workspace.language(code)


def test_the_file_to_fill_in_has_every_message_and_keeps_what_was_translated(
    sqlite_workspace, own_file, in_the_code
):
    own_file("fr", 'msgid "Total assets"\nmsgstr "Total du bilan"\n')

    written = write_catalogue(sqlite_workspace, "fr")

    assert keys(parse_catalogue(written)) == in_the_code
    assert read_catalogue(written)["Total assets"].string == "Total du bilan"
    shares = {row["code"]: row["translated"] for row in list_languages(sqlite_workspace).records()}
    assert shares == {"en": 1, "es": 1, "fr": 1 / len(in_the_code), "ru": 1}


def test_a_supervisor_labels_indicators_and_rules_in_each_language(sqlite_workspace):
    limit = {"rule": "fx", "breached_when": "R1 < 0.1", "title": "FX", "titles": {"es": "Divisas"}}
    indicators = {
        "fx_share": {"formula": "fx_loans / gross_loans", "labels": {"es": "En divisas"}},
        "R1": {"formula": "total_equity / total_assets", "labels": {"es": "Patrimonio a activos"}},
    }
    settings = Settings.checked({"indicators": indicators, "rules": {"limits": [limit]}}, "")

    with reading_in(replace(sqlite_workspace, settings=settings).language("es_PE")):
        labels = [tr(each) for each in ("Fx share", "Capital-to-assets ratio", "FX")]

    assert labels == ["En divisas", "Patrimonio a activos", "Divisas"]

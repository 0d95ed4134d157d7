"""What loads but is remarked on, and in which words."""

from datetime import date

import pytest

from ews.domain.loads import Alias
from ews.operations.ingest.summary import ODDITY_WORDING, IngestSummary
from ews.sector.events import BankEvent
from ews.sector.oddities import Oddity, OddityCode, odd_events, odd_ids

BEFORE, LAST_PERIOD, AFTER = date(2024, 1, 5), date(2024, 3, 31), date(2024, 5, 5)


def test_ids_that_differ_only_in_zeros_are_odd_until_the_register_joins_them():
    assert list(odd_ids(["24", "024", "7"], {}, [])) == [
        Oddity(OddityCode.IDS_ALIKE, ("024", "24"))
    ]
    assert list(odd_ids(["24", "024", "7"], {"24": "024"}, [])) == []


@pytest.mark.parametrize(
    ("event", "codes"),
    [
        (BankEvent("024", AFTER, "failure"), []),
        (BankEvent("024", BEFORE, "distress"), []),
        (BankEvent("former", AFTER, "failure"), []),
        (BankEvent("024", BEFORE, "failure"), [OddityCode.EXIT_OUTLASTED]),
        (BankEvent("24", AFTER, "failure"), [OddityCode.EVENT_UNDER_LIKE_ID]),
        (BankEvent("99", AFTER, "failure"), [OddityCode.EVENT_WITHOUT_FILINGS]),
    ],
)
def test_an_event_is_odd_if_it_does_not_count_as_written(event, codes):
    found = odd_events([event], {"024": LAST_PERIOD}, {"former": "024"})

    assert [each.code for each in found] == codes


def test_events_that_come_before_any_filings_are_not_odd():
    assert list(odd_events([BankEvent("99", AFTER, "failure")], {}, {})) == []


def test_each_kind_is_one_sentence_that_names_five_cases():
    events = [BankEvent(bank, AFTER, "failure") for bank in "ABCDEFG"]
    found = {
        *odd_events(events, {"1": LAST_PERIOD}, {}),
        *odd_ids([], {}, [Alias("id", "37", "1")]),
    }

    unknown, kept_apart = IngestSummary(oddities=found).notes

    assert unknown == "Events have no effect for banks without filings: A, B, C, D, E and 2 more."
    assert kept_apart.endswith("needs its prefix: 37 of 1 (as in rssd:37).")
    assert ODDITY_WORDING.keys() == set(OddityCode)

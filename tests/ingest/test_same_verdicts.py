"""The same banks in another unit or file order get the same verdicts, or a named refusal."""

from dataclasses import replace
from datetime import date
from functools import cache
from random import Random

import numpy as np
import pandas as pd
import pytest

from ews.assess import assess
from ews.domain.items import AMOUNTS
from ews.domain.reasons import NotComputed
from ews.operations.ingest import ingest
from ews.settings import Settings
from ews.simulation.sector import simulate_sector

LAST, FIRST = date(2024, 9, 30), date(2022, 6, 30)
TODAY = "2024-12-01T00:00"
# Mid-year, at a year's start, and in the very last filings.
BREAKS = [date(2023, 9, 30), date(2024, 3, 31), date(2024, 6, 30), LAST]


@cache
def simulated(seed):
    filings = simulate_sector(LAST, banks=18, seed=seed).filings
    return [row for row in filings if row["period"] >= FIRST]


def scaled(row, factor):
    return {key: value * factor if key in AMOUNTS else value for key, value in row.items()}


@pytest.fixture(scope="module")
def judge(desk_for, new_workspace, tmp_path_factory):
    """Load each list of rows as a file, and assess. Files are saved in order, and given in any."""

    def judged(*files, order=None, settings=None):
        desk = desk_for(new_workspace(tmp_path_factory.mktemp("same")))
        desk.workspace.clock.set(TODAY)
        desk.workspace = replace(desk.workspace, settings=Settings.model_validate(settings or {}))
        names = Random(str(order)).sample(range(100), len(files))
        paths = [desk.write(*rows, name=f"{n}.csv") for n, rows in zip(names, files, strict=True)]
        for batch in order or [range(len(files))]:
            ingest(desk.workspace, [paths[each] for each in batch])
        sector = desk.sector()
        desk.workspace.database.close()
        return assess(sector, None, desk.workspace.settings)

    return judged


def findings(assessment):
    return {(each.bank_id, each.kind, each.severity) for each in assessment.findings()}


def assert_same(found, expected):
    assert findings(found) == findings(expected)
    pd.testing.assert_frame_equal(found.standing.values, expected.standing.values)


@pytest.mark.parametrize("seed", range(2))
def test_the_unit_that_each_row_states_makes_no_difference(judge, seed):
    luck, units = Random(seed), {"1": 1, "1,000": 1e3, "": 1e3, "Millions": 1e6, "EUR bn": 1e9}
    stated = [
        scaled(row, 1e3 / units[word]) | {"unit": word}
        for row in simulated(seed)
        for word in [luck.choice(list(units))]
    ]

    found = judge(stated)

    assert_same(found, judge(simulated(seed)))
    assert found.trouble == []


@pytest.mark.parametrize("power", [-6, -4, -3, -2, -1, 1, 2, 3, 4, 6])
def test_a_change_of_unit_partway_makes_no_difference(judge, power):
    luck, rows = Random(power), simulated(power % 3)
    expected, since = judge(rows), luck.choice(BREAKS)
    one = luck.choice([row["bank_id"] for row in rows if row["period"] == LAST])

    def changed(is_changed):
        return judge([scaled(row, 10.0**power if is_changed(row) else 1) for row in rows])

    of_all = changed(lambda row: row["period"] >= since)
    assert_same(of_all, expected)
    assert [(each.period, each.bank_ids) for each in of_all.trouble] == [(since, ())]

    of_one = changed(lambda row: row["period"] >= min(since, BREAKS[-2]) and row["bank_id"] == one)
    assert_same(of_one, expected)
    pd.testing.assert_frame_equal(of_one.sector.filings, expected.sector.filings)
    assert [each.bank_ids for each in of_one.trouble] == [(one,)]


@pytest.mark.parametrize(("seed", "rate"), [(0, 7.5345), (1, 30.126), (2, 1.95583)])
def test_what_spans_an_unknown_rate_is_withheld_until_it_is_given(judge, seed, rate):
    since, expected = BREAKS[seed + 1], judge(simulated(seed))
    rows = [scaled(row, 1 / rate if row["period"] >= since else 1) for row in simulated(seed)]

    found = judge(rows)

    assert [(each.period, each.is_settled) for each in found.trouble] == [(since, False)]
    ledger = found.standing.ledger
    spanning = np.flatnonzero(ledger.filings["period"] >= pd.Timestamp(since))
    assert np.isnan(ledger.column("asset_growth")[spanning]).all()
    score = next(each for each in found.scores.values() if each.period == LAST)
    assert "unit" in [each.wanted for each in score.caveats if isinstance(each, NotComputed)]
    for key in ("R1", "R2", "R6"):
        pd.testing.assert_series_equal(found.standing.values[key], expected.standing.values[key])
    assert {each[0] for each in findings(found)} <= {each[0] for each in findings(expected)}

    given = judge(rows, settings={"unit_changes": [{"since": since, "old_per_new": rate}]})
    assert_same(given, expected)
    assert given.trouble == []


@pytest.mark.parametrize("seed", range(2))
def test_the_order_and_names_of_files_make_no_difference(judge, seed):
    luck, rows = Random(seed), simulated(seed)
    recent = [row for row in rows if row["period"] >= BREAKS[-2]]
    amendments = [
        [
            row | {"nonperforming_loans": round(row["gross_loans"] * luck.choice([0.01, 0.2]))}
            for row in luck.sample(recent, len(recent) // 2)
        ]
        for _ in range(3)
    ]
    shuffled = luck.sample(range(4), 4)

    expected = judge(rows, *amendments)

    for order in ([shuffled], [[each] for each in shuffled]):
        assert_same(judge(rows, *amendments, order=order), expected)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from ews.evaluation.drift import drift, reference_bins
from ews.evaluation.metrics import Ranking, calibration
from ews.evaluation.track_record import track_record

LABELS = {"x": "An input"}
ROW = st.tuples(st.integers(0, 8), st.booleans(), st.integers(1, 4))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ROW, max_size=40))
def test_the_areas_are_scikit_learns_with_ties_and_weights(rows):
    scores, positive, weights = np.array([(3, True, 1), (4, False, 1), *rows]).T

    areas = Ranking(scores, positive).areas(weights)

    references = (roc_auc_score, average_precision_score)
    assert areas == pytest.approx([f(positive, scores, sample_weight=weights) for f in references])


def test_a_row_without_a_score_ranks_last():
    assert Ranking([np.nan, -5, 3], [True, False, False]).areas()[0] == 0


def test_repeating_each_banks_filing_does_not_narrow_the_interval():
    random = np.random.default_rng(0)
    positive = np.arange(300) < 40
    scores, banks = positive + random.normal(size=300), np.arange(300)

    once = Ranking(scores, positive).intervals(banks)
    repeated = Ranking(scores.repeat(8), positive.repeat(8)).intervals(banks.repeat(8))

    assert repeated == pytest.approx(once)
    assert once[0, 0] < roc_auc_score(positive, scores) < once[0, 1]


def test_calibration_sets_the_mean_probability_beside_the_observed_rate():
    (band,) = calibration([0.3, 0.4, np.nan], [True, False, True])

    assert (band["filings"], band["predicted"], band["observed"]) == (2, pytest.approx(0.35), 0.5)


def test_warning_is_counted_from_the_start_of_the_last_unbroken_run_of_flags():
    usable = pd.date_range("2020-01-01", periods=4, freq="91D")
    flags = {"broken": [1, 0, 1, 1], "cleared too soon": [1, 1, 1, 0]}
    rows = pd.concat(
        pd.DataFrame({"bank": bank, "period": usable, "usable_on": usable, "flagged": flagged})
        for bank, flagged in flags.items()
    ).reset_index(drop=True)
    rows["days_to_event"] = (pd.Timestamp("2020-12-31") - rows["usable_on"]).dt.days
    blank = dict.fromkeys(["score", "probability", "texas_ratio"], np.nan)

    record = track_record(rows.assign(event=True, failed=True, has_model=False, **blank), {})

    (warning,) = record["warning"]
    assert (warning["banks"], warning["warned"]) == (2, 1)
    assert warning["median_months"] == pytest.approx(6, abs=0.05)


@pytest.mark.parametrize(
    ("banks", "shift", "reading"), [(5000, 0, "stable"), (5000, 1, "major"), (15, 0, "stable")]
)
def test_drift_tells_a_shift_from_chance(banks, shift, reading):
    random = np.random.default_rng(1)
    reference = reference_bins(pd.DataFrame({"x": random.normal(size=9000)}), np.ones(9000))

    (row,) = drift(reference, pd.DataFrame({"x": random.normal(shift, size=banks)}), LABELS)

    assert row.reading == reading


def test_an_input_that_goes_missing_has_drifted():
    values = pd.DataFrame({"x": np.arange(1000.0)})

    (row,) = drift(reference_bins(values, np.ones(1000)), values.where(values % 2 == 0), LABELS)

    assert (row.reading, row.missing_then, row.missing_now) == ("major", 0, 0.5)


def test_fewer_gaps_than_in_training_are_no_drift():
    values = pd.DataFrame({"x": np.arange(1000.0)})

    (row,) = drift(reference_bins(values.where(values % 2 == 0), np.ones(1000)), values, LABELS)

    assert (row.reading, row.missing_then, row.missing_now) == ("stable", 0.5, 0)

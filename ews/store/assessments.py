"""Writing an assessment: its heading, and what it concludes about each bank."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import pandas as pd
import sqlalchemy as sa
from msgspec.structs import replace

from ews.assess import Assessment
from ews.domain.aggregates import SectorFigures
from ews.domain.models import ChallengerScore
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import Score
from ews.domain.stress import UnderStress
from ews.language.recorded import english
from ews.reports.reasons import say
from ews.store.bulk import insert_frame
from ews.store.database import Connection, as_stored, json_text
from ews.store.parts import add_by_bank, add_parts
from ews.store.runs import add_assessment
from ews.store.tables.runs import OF_A_VERSION, SCORE_COLUMNS, score_ranks, score_versions

WRITTEN_AS_TEXT = ("unscorable", "coded_unscorable", "inputs")
PLAIN = tuple(name for name in OF_A_VERSION if name not in WRITTEN_AS_TEXT)


def record_assessment(
    connection: Connection,
    heading: RecordedAssessment,
    assessment: Assessment,
    figures: SectorFigures | None,
    challengers: Mapping[int, pd.DataFrame],
    under_stress: Mapping[str, UnderStress],
) -> None:
    """`challengers` holds each one's verdicts, by its id. `under_stress` is by bank."""
    assessment_id = heading.assessment_id
    add_assessment(connection, heading, figures, _challenger_scores(challengers))
    concluded = [
        replace(score, under_stress=under_stress.get(bank_id))
        for bank_id, score in sorted(assessment.scores.items())
    ]
    _add_ranks(connection, assessment_id, concluded)
    by_bank: dict[str, Mapping[str, object]] = {
        name: {score.bank_id: getattr(score, name) for score in concluded}
        for name in Score.__struct_fields__
        if name not in SCORE_COLUMNS
    }
    by_bank["trail"] = assessment.trails
    add_by_bank(connection, assessment_id, heading.banks, by_bank)
    peers = {group.peer_group: group for group in assessment.standing.peers()}
    add_parts(connection, assessment_id, {"peer_bands": peers})


def _challenger_scores(challengers: Mapping[int, pd.DataFrame]) -> list[ChallengerScore]:
    found = []
    for model_id, verdicts in sorted(challengers.items()):
        rows = verdicts[["flagged", "score", "probability"]].sort_index()
        rows = rows.astype(object).where(rows.notna(), None)
        found += [ChallengerScore(model_id, *row) for row in rows.itertuples()]
    return found


def _add_ranks(connection: Connection, assessment_id: int, concluded: Sequence[Score]) -> None:
    """Give each bank its row, and a new version unless the last assessment's still holds."""
    last_id = connection.scalar(sa.select(sa.func.max(score_versions.c.version_id))) or 0
    standing, plain = _versions_in(connection, assessment_id - 1), attrgetter(*PLAIN)
    versions, ranks = [], []
    for score in concluded:
        why_not = score.unscorable
        version = (
            *plain(score),
            why_not and english(say(why_not)),
            why_not and json_text(as_stored(why_not)),
            json_text(score.inputs),
        )
        if not (version_id := standing.get(version)):
            version_id = last_id = last_id + 1
            versions.append((version_id, *version))
        ranks.append((score.bank_id, score.rank, version_id))
    new = pd.DataFrame(versions, columns=["version_id", *PLAIN, *WRITTEN_AS_TEXT])
    insert_frame(connection, score_versions, new, first_assessment_id=assessment_id)
    placed = pd.DataFrame(ranks, columns=["bank_id", "rank", "version_id"])
    insert_frame(connection, score_ranks, placed, assessment_id=assessment_id)


def _versions_in(connection: Connection, assessment_id: int) -> dict[tuple[object, ...], int]:
    version = score_versions.c
    texts = (sa.cast(each, sa.Text) for each in version[WRITTEN_AS_TEXT])
    query = sa.select(version.version_id, *version[PLAIN], *texts).join(score_ranks)
    rows = connection.execute(query.where(score_ranks.c.assessment_id == assessment_id))
    return {row[1:]: row[0] for row in rows}

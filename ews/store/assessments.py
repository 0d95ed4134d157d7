"""Writing an assessment: its heading, and what it concludes about each bank."""

import hashlib
from collections.abc import Mapping

import pandas as pd
import sqlalchemy as sa
from msgspec import msgpack
from msgspec.structs import astuple, replace

from ews.assess import Assessment
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import Score, Trail
from ews.domain.stress import UnderStress
from ews.reports.reasons import say
from ews.store.bulk import insert_frame
from ews.store.database import Connection, as_stored, json_text
from ews.store.runs import add_assessment
from ews.store.tables.models import challenger_scores
from ews.store.tables.runs import peer_bands, scores, trails

DIGEST_BYTES = 16
# As JSON, a large sector's scores would fill hundreds of megabytes at once.
SCORES_AT_A_TIME = 1000


def record_assessment(
    connection: Connection,
    heading: RecordedAssessment,
    assessment: Assessment,
    challengers: Mapping[int, pd.DataFrame],
    under_stress: Mapping[str, UnderStress],
) -> None:
    """`challengers` holds each one's verdicts, by its id. `under_stress` is by bank."""
    add_assessment(connection, heading)
    of_this = {"assessment_id": heading.assessment_id}
    digests = _add_trails(connection, assessment.trails)
    concluded = [
        replace(score, under_stress=under_stress.get(bank_id))
        for bank_id, score in assessment.scores.items()
    ]
    for start in range(0, len(concluded), SCORES_AT_A_TIME):
        rows = _score_rows(concluded[start : start + SCORES_AT_A_TIME])
        insert_frame(connection, scores, rows.assign(trail=rows["bank_id"].map(digests)), **of_this)
    if groups := assessment.standing.peers():
        connection.execute(peer_bands.insert().values(of_this), list(map(as_stored, groups)))
    for model_id, verdicts in challengers.items():
        rows = verdicts[["flagged", "score", "probability"]].rename_axis("bank_id").reset_index()
        insert_frame(connection, challenger_scores, rows, model_id=model_id, **of_this)


def _score_rows(concluded: list[Score]) -> pd.DataFrame:
    rows = pd.DataFrame(map(astuple, concluded), columns=Score.__struct_fields__)
    rows["coded_unscorable"] = rows["unscorable"]
    rows["unscorable"] = rows["unscorable"].map(say, na_action="ignore")
    for name in rows:
        if isinstance(scores.c[name].type, sa.JSON):
            rows[name] = rows[name].map(lambda cell: json_text(as_stored(cell)), na_action="ignore")
    return rows


def _add_trails(connection: Connection, by_bank: Mapping[str, Trail]) -> dict[str, str]:
    """Store those that no earlier run has, and return each bank's digest."""
    digests, contents = {}, {}
    for bank_id, trail in by_bank.items():
        content = msgpack.encode(trail)
        digests[bank_id] = digest = hashlib.sha256(content).digest()[:DIGEST_BYTES].hex()
        contents[digest] = content
    stored = connection.scalars(sa.select(trails.c.digest).where(trails.c.digest.in_(contents)))
    if new := sorted(contents.keys() - set(stored)):
        connection.execute(trails.insert(), [{"digest": d, "content": contents[d]} for d in new])
    return digests

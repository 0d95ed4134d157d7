from datetime import UTC, date, datetime

import pandas as pd
import sqlalchemy as sa

from ews.store.bulk import insert_frame, read_frame
from ews.store.tables.base import Json, Moment

TYPES = {
    "number": sa.Integer,
    "rank": sa.Integer,
    "amount": sa.Double,
    "text": sa.Text,
    "flag": sa.Boolean,
    "day": sa.Date,
    "details": Json,
}
SAMPLE = sa.Table(
    "sample",
    sa.MetaData(),
    *(sa.Column(name, kind) for name, kind in TYPES.items()),
    sa.Column("moment", Moment),
)


def test_every_type_and_every_blank_survives_a_bulk_insert(workspace):
    moment = datetime(2024, 3, 31, 2, 30, tzinfo=UTC)
    rows = [
        (0, 2**31 - 1, 0.1 + 0.2, 'a "b",\nc\\', True, date(2024, 3, 31), {"к": [1, None]}),
        (1, None, None, None, None, None, None),
        (2, 0, float("inf"), "", False, date(1900, 1, 1), ["ready"]),
        *((number, 1, 1.0, "x", True, None, []) for number in range(3, 250)),
    ]
    frame = pd.DataFrame(rows, columns=list(TYPES), index=range(250, 0, -1))
    frame.loc[248, "details"] = '["ready"]'

    with workspace.database.writing() as connection:
        SAMPLE.create(connection)
        insert_frame(connection, SAMPLE, frame, moment=moment)
        stored = connection.execute(SAMPLE.select().order_by("number")).all()
        blanks = read_frame(connection, sa.select(*SAMPLE.c["amount", "day"]).filter_by(number=1))

    assert stored == [(*row, moment) for row in rows]
    assert blanks.dtypes.astype(str).tolist() == ["float64", "datetime64[us]"]

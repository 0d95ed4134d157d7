"""However a file is damaged, it is read or refused in one line."""

import io
import random

import pandas as pd
import pytest

from ews.errors import EwsError

FILINGS = 'bank_id,period,bank_name,total_assets,R1\n1,2024Q1,"A, B",1234.5,8%\n2,2024Q1,C,9,.1\n'
FRAME = pd.read_csv(io.StringIO(FILINGS))
SPLINTERS = [
    *(bytes([byte]) for byte in b',;"\n\r\t-.%()[]{}\x00\xff'),
    b"e999",
    b"null",
    b"\\ud800",
]


def saved(write):
    content = io.BytesIO()
    write(content, index=False)
    return content.getvalue()


SAMPLES = {
    "filings": FILINGS.encode(),
    "long": b"bank_id;period;item;value\n1;2024Q1;total_assets;1.234,5\n1;2024Q1;cash;(3)\n",
    "events": b"bank_id,date,event\n1,13/02/2024,failure\n2,01/02/2024,merger\n",
    "register": b"bank_id,from,region,rating,systemic\n1,2024-01-01,N,4,yes\n2,,S,1,no\n",
    "json": FRAME.to_json(orient="records").encode(),
    "parquet": saved(FRAME.to_parquet),
    "xlsx": saved(FRAME.to_excel),
}


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        content[start : start + chance.choice([0, 1, 1, 8])] = chance.choice([*SPLINTERS, b""])
    return bytes(content)


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, sample):
    chance, refusals = random.Random(sample), []
    for _ in range(80):
        try:
            assert read(damaged(SAMPLES[sample], chance)).rows.bank_id.notna().all()
        except EwsError as refusal:
            refusals.append(str(refusal))

    assert refusals
    assert not any("\n" in refusal for refusal in refusals)

"""A table of events: failures, distress, mergers and closures."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ews.domain.vocabulary import EVENTS
from ews.filings.captions import caption_key, quoted
from ews.filings.cells import as_strings, is_empty, map_distinct, matches
from ews.filings.dates import read_dates
from ews.filings.delivery import Delivery, ReadOptions
from ews.filings.profiles.profile import Profile
from ews.filings.reading.banks import read_banks
from ews.filings.reading.triage import REPEATED_ROWS, Triage
from ews.filings.table import BANK, Table, role_key
from ews.language.recorded import recorded


def read_events(table: Table, profile: Profile, options: ReadOptions) -> Delivery:
    date_key, event_key = role_key("date"), role_key("event")
    days = read_dates(table, date_key, profile.date_order or options.date_order)
    written = table.text(event_key)
    known = {caption_key(word): event for word, event in profile.events.items()}
    known |= {event: event for event in EVENTS}
    events = map_distinct(written, lambda word: known.get(caption_key(word)))
    has_content = matches(table.text(date_key), r"\d") | ~is_empty(events)
    if event_key not in table.columns:
        has_content |= matches(table.text(BANK), r"^\S*\d\S*$")
        events = pa.repeat(profile.every_event, len(table))

    triage = Triage(table)
    banks = read_banks(table, profile, triage, has_content)
    triage.set_aside(
        np.isnat(days),
        "bad_date",
        lambda i: recorded(
            "{text} is not a date like 2024-03-31.",
            text=quoted(table.text(date_key)[i].as_py() or ""),
        ),
        table.captions[date_key],
    )
    triage.set_aside(
        is_empty(events),
        "bad_event",
        lambda i: recorded(
            "{text} is none of {words}.",
            text=quoted(written[i].as_py() or ""),
            words=", ".join(EVENTS),
        ),
        table.captions.get(event_key),
    )
    rows = pd.DataFrame(
        {
            "row": table.rows,
            "bank_id": as_strings(banks.ids),
            "bank_name": as_strings(banks.names),
            "date": days.astype("datetime64[s]"),
            "event": as_strings(events),
        }
    )
    triage.leave_out(rows.duplicated(["bank_id", "date", "event"]).to_numpy(), REPEATED_ROWS)
    ahead = int((triage.kept & (days > np.datetime64(options.today))).sum())
    return Delivery(
        "events",
        profile.source,
        rows[triage.kept].reset_index(drop=True),
        triage.rejections(banks.ids, banks.names),
        dict(triage.left_out),
        notes=[
            recorded(
                "Events dated in the future, which count from their date: {number}.", number=ahead
            )
        ]
        if ahead
        else [],
    )

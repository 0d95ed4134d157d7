"""Filings, events and the register. The questions offered here load no pandas."""

from ews.store.filings.names import (
    bank_name,
    bank_names,
    find_bank,
    find_banks,
    known_aliases,
    search_banks,
)
from ews.store.filings.queries import (
    jurisdiction_loaded,
    last_load_id,
    next_available_on,
    periods_available,
    restatements,
    sources_loaded,
)
from ews.store.filings.set_aside import (
    count_open_rejections,
    files_read_in_full,
    open_rejections,
    set_aside_files,
)

__all__ = [
    "bank_name",
    "bank_names",
    "count_open_rejections",
    "files_read_in_full",
    "find_bank",
    "find_banks",
    "jurisdiction_loaded",
    "known_aliases",
    "last_load_id",
    "next_available_on",
    "open_rejections",
    "periods_available",
    "restatements",
    "search_banks",
    "set_aside_files",
    "sources_loaded",
]

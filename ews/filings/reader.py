"""From a file to a validated delivery: find its format, then its profile, then read its rows."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Final

from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.delivery import Delivery, ReadOptions
from ews.filings.formats.containers import Member, unpacked
from ews.filings.formats.detect import EncodingError, read_sheets
from ews.filings.limits import check_shape
from ews.filings.profiles.lookup import candidate_profiles
from ews.filings.profiles.profile import Profile
from ews.filings.reading.events import read_events
from ews.filings.reading.filings import read_filings, units_in_table
from ews.filings.reading.register import read_register
from ews.filings.recognise import Fit, Recognised, best_of, fits_of, read_tables
from ews.filings.sheet import Sheet
from ews.filings.table import stack
from ews.filings.uncalculated import check_calculated
from ews.filings.unrecognised import UnrecognisedFileError, unrecognised
from ews.language.recorded import joined_with_and, recorded

READERS: Final = {"filings": read_filings, "events": read_events, "register": read_register}
# In a zip, a file with such a name is no mere note, and may not be passed over.
TABLE_ENDINGS: Final = {
    ".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".json", ".parquet", ".dta",
}  # fmt: skip


def read_file(path: Path, options: ReadOptions, name: str | None = None) -> Delivery:
    """Read filings, events or a register. Raise `EwsError` if the whole file must be refused.

    `name` is the one that the file came under, if it is kept under another.
    """
    profiles = candidate_profiles(options.profiles_folder, options.profile)
    with unpacked(path, name) as members:
        if len(members) > 1:
            return _deliver(_recognise_all(members, profiles, options), options)
        fit = _best_fit(members[0], profiles, options)
    delivery = _deliver(_read(fit), options)
    causes = {rejection.cause for rejection in delivery.rejections}
    is_misread = not delivery.left_out or len(delivery.rejections) > 1
    is_empty = delivery.rows.empty and causes <= {"no_figures"} and is_misread
    # A form that is left blank is still that bank's filing.
    if is_empty and not any(choices for _, choices in fit.profile.cells):
        raise unrecognised(fit.sheets, profiles, options)
    return delivery


def _deliver(found: Recognised, options: ReadOptions) -> Delivery:
    if not len(found.table):
        raise EwsError(recorded("It has captions but no rows. Export it again."))
    delivery = READERS[found.profile.kind](found.table, found.profile, options)
    return replace(delivery, notes=[*found.notes, *delivery.notes])


def _read(fit: Fit) -> Recognised:
    found = read_tables(fit)
    check_calculated(fit.sheets, found.table)
    notes = dict.fromkeys(note for sheet in fit.sheets for note in sheet.notes)
    return replace(found, notes=[*notes, *found.notes])


def _best_fit(file: Member, profiles: Sequence[Profile], options: ReadOptions) -> Fit:
    """Text that is not Unicode is read for each profile in the encoding that it states."""
    captions = {caption for profile in profiles for caption in profile.figure_captions}
    read = partial(read_sheets, file, captions=captions)
    try:
        sheets = read(options.encoding, options.jurisdiction)
    except EncodingError:
        if fits := _fits_in_own_encodings(read, profiles, options):
            return best_of(fits)
        raise
    is_legacy = any(sheet.is_in_code_page for sheet in sheets)
    fits = fits_of(sheets, [p for p in profiles if not (is_legacy and p.encoding)], options)
    if is_legacy:
        fits += _fits_in_own_encodings(read, profiles, options)
    if not fits:
        check_calculated(sheets, None)
        raise unrecognised(sheets, profiles, options)
    best = best_of(fits)
    is_guess = is_legacy and not (best.profile.encoding or options.encoding or options.jurisdiction)
    if is_guess and (country := best.profile.jurisdiction):
        return _best_fit(file, profiles, replace(options, jurisdiction=country))
    return best


def _fits_in_own_encodings(
    read: Callable[[str], Sequence[Sheet]], profiles: Sequence[Profile], options: ReadOptions
) -> list[Fit]:
    fits = []
    for encoding in sorted({profile.encoding for profile in profiles if profile.encoding}):
        with suppress(EncodingError):
            stating_it = [profile for profile in profiles if profile.encoding == encoding]
            fits += fits_of(read(encoding), stating_it, options)
    return fits


def _recognise_all(
    members: Sequence[Member], profiles: Sequence[Profile], options: ReadOptions
) -> Recognised:
    """Read a zip's files as one delivery, whole or not at all."""
    found: dict[Member, Recognised] = {}
    failed: dict[Member, EwsError] = {}
    rows = 0
    for member in members:
        try:
            found[member] = each = _read(_best_fit(member, profiles, options))
        except EwsError as error:
            if _ending(member) in TABLE_ENDINGS:
                raise _naming(member, error) from None
            failed[member] = error.with_traceback(None)
        else:
            rows += len(each.table)
            check_shape(rows, len(each.table.columns))
    for member, failure in failed.items():
        if not found or _ending(member) in map(_ending, found):
            raise _naming(member, failure)
    if len(names := sorted({each.profile.name for each in found.values()})) > 1:
        raise EwsError(
            recorded(
                "The zip has files of more than one layout: {profiles}. Unpack it, and load the"
                " files in it.",
                profiles=joined_with_and(names),
            )
        )
    notes = [note for each in found.values() for note in each.notes]
    notes += [
        recorded("{file} in the zip was not read.", file=quoted(member.name)) for member in failed
    ]
    table = stack(
        [
            each.table.from_part(recorded("In {file}", file=member.name))
            for member, each in found.items()
        ]
    )
    whole = Recognised(next(iter(found.values())).profile, table, list(dict.fromkeys(notes)))
    if whole.profile.kind == "filings":
        _check_units_agree(whole, found.values(), options)
    return whole


def _check_units_agree(
    whole: Recognised, parts: Iterable[Recognised], options: ReadOptions
) -> None:
    """A unit that one file states must not come to hold for another."""
    of_parts = (units_in_table(part.table, part.profile, options) for part in parts)
    stated = {each for units in of_parts for each in units.items()}
    is_one_each = len(dict(stated)) == len(stated)
    if not (is_one_each and stated <= units_in_table(whole.table, whole.profile, options).items()):
        raise EwsError(
            recorded("The files in the zip are in different units. Unpack it, and load them.")
        )


def _ending(member: Member) -> str:
    return PurePath(member.name).suffix.lower()


def _naming(member: Member, error: EwsError) -> EwsError:
    start = error.starting_profile if isinstance(error, UnrecognisedFileError) else ""
    return UnrecognisedFileError(
        recorded("{file} in the zip: {fault}", file=quoted(member.name, 100), fault=str(error)),
        start,
    )

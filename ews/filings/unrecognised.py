"""What to tell someone whose file fits no profile: which came nearest, and what it lacked."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Final, NamedTuple

from ews.errors import EwsError
from ews.filings.captions import FIGURE_BY_CAPTION_KEY, caption_key, listed, quoted
from ews.filings.delivery import ReadOptions
from ews.filings.layout.header import count_words, has_numbers
from ews.filings.layout.labelled import FILE_NAME, SHEET_NAME
from ews.filings.places import Labels, part_of, place_of
from ews.filings.profiles.lookup import is_built_in
from ews.filings.profiles.profile import Profile
from ews.filings.recognise import columns_needed
from ews.filings.sheet import TOP_ROWS, Sheet
from ews.filings.starting_profile import likeliest_header, starting_profile
from ews.language import later
from ews.language.recorded import joined, recorded, recorded_n, remarked

# The lines of a form are looked for in this many rows.
ROWS_SEARCHED: Final = 500
# With fewer of its captions than this, a built-in profile is near only by chance.
FEWEST_FOR_BUILT_IN: Final = 4
NO_PROFILE_FITS: Final = recorded("No profile fits it.")
# The roles that every filing has, and how each is given for a file that does not say.
HOW_TO_GIVE: Final = {
    "bank_id": recorded("or give --bank, or the bank on the upload form"),
    "period": recorded("or give --period, or the period on the upload form"),
}
A_COLUMN: Final = later("a column {caption}")


class UnrecognisedFileError(EwsError):
    """No profile fits. `starting_profile` is the TOML of one to fill in."""

    def __init__(self, message: str, starting_profile: str = "") -> None:
        super().__init__(message)
        self.starting_profile = starting_profile


class _NearMiss(NamedTuple):
    is_own: bool
    found: int
    name: str
    lacking: list[str]


def unrecognised(
    sheets: Sequence[Sheet], profiles: Sequence[Profile], options: ReadOptions
) -> EwsError:
    header = likeliest_header(sheets)
    cells = header[0].row(header[1]) if header else []
    captions = [each.strip() for each in cells if caption_key(each)]
    if header is None or len(captions) < 2:
        return EwsError(recorded("It holds no table: no row of captions was found."))
    texts = _texts(sheets)
    misses = (
        _near_miss(sheets, texts, each, options) for each in profiles if not each.columns_by_name
    )
    if nearest := max(filter(None, misses), default=None):
        lacking = joined(nearest.lacking, "; ")
        message: str = recorded(
            "The profile {profile} nearly fits, but the file lacks {things}.",
            profile=nearest.name,
            things=lacking,
        )
        if nearest.is_own:
            return UnrecognisedFileError(joined([NO_PROFILE_FITS, message]))
    else:
        message = _on_generic_columns(captions, profiles)
    return UnrecognisedFileError(joined([NO_PROFILE_FITS, message]), starting_profile(sheets))


def _on_generic_columns(captions: Sequence[str], profiles: Sequence[Profile]) -> str:
    known = set(FIGURE_BY_CAPTION_KEY)
    for profile in profiles:
        if profile.columns_by_name or profile.kind != "filings":
            known.update(caption_key(each) for _, choices in profile.columns for each in choices)
    recognised = [caption for caption in captions if caption_key(caption) in known]
    others = [caption for caption in captions if caption_key(caption) not in known]
    return recorded(
        "Columns recognised: {known}. Not recognised: {unknown}. Filings need items, bank_id (or"
        " --bank) and period (or --period); events need bank_id, date and event. Rename the"
        " columns, or give the layout a profile. The upload form also takes a bank and a period.",
        known=listed(recognised),
        unknown=listed(others),
    )


def _texts(sheets: Sequence[Sheet]) -> list[str]:
    texts: dict[str, None] = {}
    for sheet in sheets:
        rows = [-1] if sheet.captions is not None else range(min(sheet.height, ROWS_SEARCHED))
        cells = (cell for row in rows for cell in sheet.row(row) if cell)
        texts |= {text: None for cell in cells for text in (cell, cell.partition(":")[0])}
    return list(texts)


def _near_miss(
    sheets: Sequence[Sheet], texts: Sequence[str], profile: Profile, options: ReadOptions
) -> _NearMiss | None:
    labels = Labels(texts, profile.ignore_in_captions)

    def has(text: str) -> bool:
        return all(map(labels.fitting, place_of(text).parts))

    needs = list(_needs(profile, options))
    met = [any(map(has, choices)) for _, choices, _ in needs]
    figures = sum(map(has, profile.figure_captions))
    is_chosen = options.profile == profile.name
    fewest = FEWEST_FOR_BUILT_IN if is_built_in(profile) else 2
    # Any table has amounts that look like a form's codes.
    is_chance = is_built_in(profile) and bool(met) and not any(met)
    if (is_chance or sum(met) + figures < fewest) and not is_chosen:
        return None
    lacking = [
        remarked(recorded(what, caption=quoted(choices[0])), _hint(choices[0], texts, role))
        for (what, choices, role), is_met in zip(needs, met, strict=True)
        if not is_met
    ]
    names = Labels(sheet.name for sheet in sheets)
    lacking += [
        recorded("a sheet {sheet}", sheet=quoted(x))
        for x in profile.sheets
        if not names.fitting(part_of(x))
    ]
    if not (profile.locates_bank or options.bank):
        lacking.append(
            recorded(
                "a bank, which the profile does not locate (add bank_id, or --bank, or the bank on"
                " the upload form)"
            )
        )
    if profile.figure_places and not figures:
        lacking.append(
            recorded(
                "every figure, such as {captions}", captions=listed(profile.figure_captions[:3])
            )
        )
    together = recorded_n(
        "those captions in one header, within the first {count} row",
        "those captions in one header, within the first {count} rows",
        TOP_ROWS,
    )
    is_own = is_chosen or not is_built_in(profile)
    # Any file of banks and dates has the keys of a profile that is for other figures.
    is_other_return = bool(profile.figure_places) and not figures and not is_chosen
    found = sum(met) + figures
    return _NearMiss(is_own and not is_other_return, found, profile.name, lacking or [together])


def _needs(profile: Profile, options: ReadOptions) -> Iterator[tuple[str, Sequence[str], str]]:
    """Yield the message for each thing that is needed, its captions, and its role."""
    for role, choices in columns_needed(profile, options).items():
        is_turned = profile.layout == "banks_in_columns"
        yield later("a row {caption}") if is_turned else A_COLUMN, choices, role
    if profile.row_keys and profile.columns.value and not profile.lettered_columns:
        yield A_COLUMN, profile.columns.value, "value"
    for role in HOW_TO_GIVE:
        choices = getattr(profile.cells, role)
        is_label = not any(x.lower() in (FILE_NAME, SHEET_NAME) or x[:1] == "=" for x in choices)
        if choices and is_label and not options.given(role):
            yield later("a cell labelled {caption}"), choices, role
    for caption in profile.recognised_by:
        yield later("the caption {caption}"), [caption], ""


def _hint(caption: str, texts: Sequence[str], role: str) -> str:
    words = {caption_key(x): x for x in texts if count_words([x]) and not has_numbers([x])}
    key = caption_key(caption)
    alike = get_close_matches(key, words, 1, cutoff=0.7) or [each for each in words if key in each]
    if alike:
        return recorded("it has {caption}", caption=quoted(words[alike[0]]))
    return HOW_TO_GIVE.get(role, "")

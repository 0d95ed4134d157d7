"""Choosing the profile that fits a file, by the captions in it, and reading its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ews.errors import EwsError
from ews.filings.captions import FIGURE_BY_CAPTION_KEY, caption_key, quoted, snake_case
from ews.filings.delivery import ROLES_NEEDED, ReadOptions
from ews.filings.layout.block import Block
from ews.filings.layout.finding import blocks_on
from ews.filings.layout.long import long_table
from ews.filings.layout.particulars import Particulars
from ews.filings.layout.wide import side_by_side, wide_table
from ews.filings.places import Labels, part_of
from ews.filings.profiles.lookup import is_built_in
from ews.filings.profiles.profile import ZERO_LED, Profile
from ews.filings.sheet import Sheet
from ews.filings.table import Table, stack
from ews.language.recorded import joined_with_and, recorded

# A table with one of these columns is a register, whatever else it has.
ONLY_IN_A_REGISTER = ("examiner", "peer_group", "systemic", "rating", "other_ids")


@dataclass(frozen=True)
class Recognised:
    profile: Profile
    table: Table
    notes: list[str]


@dataclass(frozen=True)
class Fit:
    """A profile, and the tables of a file that it can read."""

    profile: Profile
    sheets: Sequence[Sheet]
    blocks: list[Block]
    # The sheets that have its header, with or without any of its figures.
    sheets_known: set[str]
    particulars: Particulars

    @cached_property
    def merit(self) -> tuple[bool, int, int, bool]:
        """Prefer the workspace's own if most of it fits, then the one that knows most captions."""
        profile = self.profile
        figures = set().union(*(block.figures_found for block in self.blocks))
        known = len(figures) + max(map(_other_captions_known, self.blocks))
        known += sum(bool(choices) for _, choices in profile.cells)
        if profile.kind == "register":
            mostly = any(map(_is_mostly_register, self.blocks))
        else:
            is_sure = profile.row_keys or profile.columns_optional or profile.recognised_by
            mostly = (
                bool(is_sure)
                or 2 * len(figures) > len(profile.figure_places)
                or not profile.formulas
            )
        is_own = mostly and not is_built_in(profile)
        return is_own, known, len(profile.recognised_by), profile.kind == "filings"


def fits_of(
    sheets: Sequence[Sheet], profiles: Sequence[Profile], options: ReadOptions
) -> list[Fit]:
    fits: list[Fit] = []
    # Turning a large sheet is slow, so a built-in profile that needs it is tried last.
    for profile in sorted(profiles, key=_is_last_resort):
        if not (fits and _is_last_resort(profile)) and (fit := _fit(sheets, profile, options)):
            fits.append(fit)
    return [fit for fit in fits if not _has_filings_instead(fit, profiles)]


def _has_filings_instead(fit: Fit, profiles: Sequence[Profile]) -> bool:
    """Filings have a register's id and name too, and must not pass for one when they misfit."""
    if fit.profile.kind != "register" or any(map(_is_mostly_register, fit.blocks)):
        return False
    own = (each for each in profiles if not is_built_in(each) and not each.row_keys)
    return any(fit.blocks[0].has_column(profile.figure_captions) for profile in own)


def _is_last_resort(profile: Profile) -> bool:
    return profile.layout == "banks_in_columns" and is_built_in(profile)


def best_of(fits: Sequence[Fit]) -> Fit:
    best = max(fits, key=lambda fit: fit.merit)
    tied = sorted(fit.profile.name for fit in fits if fit.merit == best.merit)
    if len(tied) > 1 and not is_built_in(best.profile):
        raise EwsError(
            recorded(
                "It fits the profiles {profiles} equally. Choose with --profile, or tell them apart"
                " with recognised_by.",
                profiles=joined_with_and(tied),
            )
        )
    return best


def read_tables(fit: Fit) -> Recognised:
    profile, particulars = fit.profile, fit.particulars
    blocks = _in_order_of_sheets(fit) if profile.sheets else fit.blocks
    particulars.check_agreement()
    if profile.row_keys:
        table = long_table(blocks, particulars)
    elif profile.join_sheets_by_row_order:
        table = side_by_side([wide_table(block, particulars) for block in blocks], blocks)
    else:
        tables = [wide_table(block, particulars) for block in blocks]
        if len({block.sheet.name for block in blocks}) > 1:
            pairs = zip(tables, blocks, strict=True)
            tables = [
                each.from_part(recorded("Sheet {sheet}", sheet=block.sheet.name))
                for each, block in pairs
            ]
        table = stack(tables)
    covers = particulars.cover_sheets
    on_covers = [cell for sheet in covers for row in sheet.top_rows for cell in sheet.row(row)]
    read = {sheet.name for sheet in (*covers, *(block.sheet for block in blocks))}
    notes = [
        recorded(
            "The sheet {sheet} was not read. If it matters, save it as a file of its own.",
            sheet=quoted(sheet.name),
        )
        for sheet in fit.sheets
        if sheet.height and sheet.name not in read and not profile.sheets
        if not (profile.columns_optional and sheet.name in fit.sheets_known)
    ]
    table = replace(table, titles=[*table.titles, *filter(None, on_covers)])
    return Recognised(profile, table, [*dict.fromkeys(particulars.notes), *notes])


def columns_needed(profile: Profile, options: ReadOptions) -> dict[str, Sequence[str]]:
    """Return the captions that a header must have, by role: all that stand nowhere else."""
    columns = profile.columns
    needed: dict[str, Sequence[str]] = {
        f"item {number}" if number > 1 else "item": choices
        for number, choices in enumerate(profile.row_keys, 1)
    }
    for role in ROLES_NEEDED:
        is_given = profile.kind == "filings" and options.given(role)
        if not (is_given or getattr(profile.cells, role)):
            inside = profile.bank_id_inside if role == "bank_id" else ()
            needed[role] = [*getattr(columns, role), *inside]
    needed |= {"date": columns.date, "event": columns.event}
    if lettered := profile.lettered_columns.values():
        needed["value"] = columns.value
        needed = {role: each for role, each in needed.items() if not set(each) & set(lettered)}
    return {role: choices for role, choices in needed.items() if choices}


def _fit(sheets: Sequence[Sheet], profile: Profile, options: ReadOptions) -> Fit | None:
    if not (profile.locates_bank or options.bank):
        return None
    needs = list(columns_needed(profile, options).values())
    wanted = [*profile.sheets, *profile.optional_sheets]
    named = [sheet for sheet in sheets if not profile.sheets or _is_named(sheet, wanted)]
    if profile.layout == "banks_in_columns":
        named = [turned for sheet in named if (turned := sheet.turned)]
    headed = [block for sheet in named for block in blocks_on(sheet, profile, needs)]
    if not headed:
        return None
    if profile.full_codes and not any(map(_has_leading_zeros, headed)):
        headed = [replace(block, full_codes=profile.full_codes) for block in headed]
    titles = Labels(title for block in headed for title in block.titles)
    marks = [each for each in profile.recognised_by if not titles.fitting(part_of(each))]
    blocks = [
        block
        for block in headed
        if all(block.has_column([mark]) for mark in marks) and _is_readable(block)
    ]
    if not blocks or (particulars := Particulars(sheets, blocks, profile, options)).labels_lacking:
        return None
    return Fit(profile, sheets, blocks, {block.sheet.name for block in headed}, particulars)


def _has_leading_zeros(block: Block) -> bool:
    return any(ZERO_LED.match(key) for keys in block.lines.keys for key in keys)


def _is_readable(block: Block) -> bool:
    profile = block.profile
    if profile.kind == "register":
        roles = {role for role, choices in profile.columns if block.has_column(choices)}
        is_sure = not is_built_in(profile) or not (
            roles.isdisjoint(ONLY_IN_A_REGISTER) or _figures_by_name(block)
        )
        return len(roles) > 1 and (is_sure or _is_mostly_register(block))
    if profile.kind == "events" or block.figures_found:
        return True
    if profile.columns_by_name and profile.row_keys:
        return block.has_column(profile.columns.value)
    return profile.columns_by_name and (bool(_figures_by_name(block)) or _looks_deliberate(block))


def _is_mostly_register(block: Block) -> bool:
    is_most = 2 * _other_captions_known(block) >= len(block.header.headings)
    return is_most and not _figures_by_name(block)


def _other_captions_known(block: Block) -> int:
    profile = block.profile
    roles = sum(block.has_column(choices) for role, choices in profile.columns if role != "item")
    by_name = _figures_by_name(block) if profile.columns_by_name and not profile.row_keys else 0
    return roles + len(profile.row_keys) + by_name


def _figures_by_name(block: Block) -> int:
    headings = block.header.headings.values()
    return sum(caption_key(heading.own[0]) in FIGURE_BY_CAPTION_KEY for heading in headings)


def _looks_deliberate(block: Block) -> bool:
    """Tell a file of a supervisor's own figures, such as fx_loans, from one in a foreign layout."""
    written = {heading.own[0] for heading in block.header.headings.values()}
    return "bank_id" in written or all(each == snake_case(each) for each in written)


def _is_named(sheet: Sheet, names: Sequence[str]) -> bool:
    return any(part_of(name).fits(caption_key(sheet.name)) for name in names)


def _in_order_of_sheets(fit: Fit) -> list[Block]:
    ordered: dict[int, Block] = {}
    for name in fit.profile.sheets:
        if not (blocks := [block for block in fit.blocks if _is_named(block.sheet, [name])]):
            raise EwsError(
                recorded(
                    "The profile {profile} needs a sheet {sheet} with captions it knows.",
                    profile=fit.profile.name,
                    sheet=repr(name),
                )
            )
        ordered |= {id(block): block for block in blocks}
    ordered |= {id(block): block for block in fit.blocks if block.is_optional}
    return list(ordered.values())

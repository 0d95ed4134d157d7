"""Every trouble in words: what is wrong, and what mends it. A code without any is a type error.

The sentences are recorded ones, since a run keeps them among its warnings.
"""

from collections.abc import Sequence
from typing import Final, assert_never

from ews.domain import trouble as codes
from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.flaws import Flaws
from ews.domain.income import IncomeBasis
from ews.domain.items import ITEMS, ItemKind
from ews.domain.phrases import MOST_NAMED, recorded_some_of
from ews.domain.trouble import Origin, Topic, Trouble
from ews.language import later
from ews.language.recorded import (
    dated,
    digits,
    joined,
    joined_with_and,
    recorded,
    recorded_n,
    remarked,
    suggestion,
)
from ews.reports.filing_kinds import recorded_kind, recorded_kinds
from ews.reports.flaws import say_flaws

STEP_FAILED: Final = {
    Origin.DOWNLOAD: recorded("The download failed, and is tried again each night."),
    Origin.MONTHLY_REPORT: recorded("The monthly report failed, and is tried again each night."),
    Origin.RETRAINING: recorded("The retraining failed, and is tried again each night."),
}
NONE_IN_REGISTER: Final = {
    "type": later("A limit of {rule} is for banks of the type {value}, and the register has none."),
    "group": later(
        "A limit of {rule} is for banks of the group {value}, and the register has none."
    ),
    "return": later("A limit of {rule} is for the return {value}, which no bank has filed."),
}
LOAD_A_CORRECTION: Final = recorded("Load a correction.")


def say_trouble(trouble: Trouble) -> str:
    if isinstance(trouble, codes.OfRecord):
        return _of_record(trouble)
    if isinstance(trouble, codes.OfOtherFilings):
        return _of_other_filings(trouble)
    if isinstance(trouble, codes.Withheld):
        return _withheld(trouble)
    match trouble:
        case codes.StepFailed(step, error):
            return joined([STEP_FAILED[step], error])
        case codes.CorrectionsUndone(load_id, file, undone):
            return recorded(
                "{file} undoes earlier corrections: {corrections}. `ews filings --changes` lists"
                " them. If that is a mistake, withdraw it in the browser, or use"
                " `ews loads withdraw {number}`.",
                file=file,
                corrections=recorded_some_of([*map(_undone, undone)]),
                number=str(load_id),
            )
        case codes.OlderFileOverruled(_, file, newer_load_id, newer_file, banks):
            return recorded(
                "{file} was saved before {newer_file}, so it does not count where the two differ:"
                " for {banks}. If it is the right one, withdraw the other in the browser, or use"
                " `ews loads withdraw {number}`.",
                file=file,
                newer_file=newer_file,
                banks=recorded_some_of(banks),
                number=str(newer_load_id),
            )
        case (
            codes.UnknownName()
            | codes.LimitForUnknownBank()
            | codes.LimitForNoBank()
            | codes.ForegoneLimit()
        ):
            return _in_settings(trouble)
        case codes.ColumnsVanishedForSome():
            return _vanished(trouble)
        case codes.UnscorablePeriod(period, in_use):
            return recorded(
                "The filings of {period} are too thin to score, so those of {earlier} stand.",
                period=period,
                earlier=in_use,
            )
        case _:
            assert_never(trouble)


def _of_other_filings(trouble: codes.OfOtherFilings) -> str:
    match trouble:
        case codes.ReturnStale(kind, period, due_on):
            return recorded(
                "The {kind_of_filing} is stale: most banks' latest is of {period}, and another was"
                " due by {day}.",
                kind_of_filing=recorded_kind(kind),
                period=period,
                day=due_on,
            )
        case codes.WithheldInOthers(kind, what):
            return recorded(
                "In {kind_of_filings}: {trouble}",
                kind_of_filings=recorded_kinds(kind),
                trouble=say_trouble(what),
            )
        case codes.OthersInOtherUnit(kind, banks):
            fault = recorded(
                "The latest {kind_of_filing} of {banks} seems to be in another unit than the bank's"
                " other filings. Its ratios hold, but limits in money may not, and it is not"
                " compared with amounts in the usual unit.",
                kind_of_filing=recorded_kind(kind),
                banks=recorded_some_of(banks),
            )
            return joined([fault, LOAD_A_CORRECTION])
    assert_never(trouble)


def _in_settings(
    trouble: codes.UnknownName
    | codes.LimitForUnknownBank
    | codes.LimitForNoBank
    | codes.ForegoneLimit,
) -> str:
    match trouble:
        case codes.UnknownName(key, is_rule, name, nearest):
            fault = (
                recorded("The rule {key} uses {name}, which no filing has.", key=key, name=name)
                if is_rule
                else recorded(
                    "The indicator {key} uses {name}, which no filing has.", key=key, name=name
                )
            )
            return joined([fault, suggestion(nearest)])
        case codes.LimitForUnknownBank(rule, bank_id):
            return recorded(
                "A limit of {rule} is for bank {bank}, which has not filed.",
                rule=rule,
                bank=bank_id,
            )
        case codes.LimitForNoBank(rule, key, value):
            if isinstance(value, str):
                return recorded(NONE_IN_REGISTER[key], rule=rule, value=value)
            return recorded(
                "A limit of {rule} is for systemic banks, and the register has none.", rule=rule
            )
        case codes.ForegoneLimit(rule, condition, always_holds, meant):
            message = (
                later(
                    "The rule {rule} is not assessed by your limit: `{condition}` in ews.toml"
                    " holds for every bank."
                )
                if always_holds
                else later(
                    "The rule {rule} is not assessed by your limit: `{condition}` in ews.toml"
                    " is out of every bank's reach."
                )
            )
            fix = suggestion(f"`{meant}`") if meant else recorded("Put it right.")
            return joined([recorded(message, rule=rule, condition=condition), fix])
    assert_never(trouble)


def _withheld(trouble: codes.Withheld) -> str:
    match trouble:
        case codes.IncomeWithheld(banks):
            return recorded(
                "Income ratios are withheld for {banks}. Their income does not add up through the"
                " year on the basis that is set or presumed. In ews.toml, set basis under [income],"
                " or under [income.banks.ID] for one bank, to one of {choices}. If the basis"
                " changed, give income_months in the files, or income_basis in their profile.",
                banks=recorded_some_of(banks),
                choices=", ".join(IncomeBasis),
            )
        case codes.UnitChanged():
            return _unit_changed(trouble)
        case codes.UnitContradicted(period, old_per_new, banks):
            return recorded(
                "ews.toml gives {setting} for {banks} from {period}, but the filings do not move by"
                " that much. Growth and all else that spans it is withheld. Correct that entry of"
                " [[unit_changes]], or remove it.",
                setting=f"old_per_new = {old_per_new:.10g}",
                banks=recorded_some_of(banks) or recorded("all banks"),
                period=period,
            )
        case codes.FigureWithheld(item, bank_ids):
            message = (
                later(
                    "The latest {item} of {banks} cannot be a number of years, so it is not used."
                )
                if item == "securities_duration"
                else later(
                    "The latest {item} of {banks} is negative or above total assets, so no"
                    " ratio uses it."
                )
            )
            fault = recorded(message, item=item, banks=recorded_some_of(bank_ids))
            return joined([fault, LOAD_A_CORRECTION])
        case codes.PartInOtherUnit(items, banks):
            return _part_in_doubt(items, recorded_some_of(banks))
    assert_never(trouble)


def _part_in_doubt(items: Sequence[str], banks: str) -> str:
    if any(ITEMS[item].kind is ItemKind.INCOME for item in items):
        return recorded(
            "The latest filing of {banks} gives {items} far out of scale with its other amounts, so"
            " no ratio uses those figures. They may be in another unit, or income may have started"
            " again from zero after a takeover. If the unit is wrong, load a correction.",
            banks=banks,
            items=joined_with_and(items),
        )
    fault = recorded(
        "The latest filing of {banks} seems to give {items} in another unit than its other amounts,"
        " so no ratio uses those figures.",
        banks=banks,
        items=joined_with_and(items),
    )
    return joined([fault, LOAD_A_CORRECTION])


def _vanished(trouble: codes.ColumnsVanishedForSome) -> str:
    banks = trouble.banks
    fault = recorded(
        "The newest {kind_of_filings} lack {items} for {banks}, last given for {period}.",
        kind_of_filings=recorded_kinds(trouble.kind) if trouble.kind else recorded("filings"),
        items=joined_with_and([column.item for column in trouble.columns]),
        banks=recorded("bank {bank}", bank=banks[0])
        if len(banks) == 1
        else remarked(
            recorded_n("{count} bank", "{count} banks", len(banks)), recorded_some_of(banks)
        ),
        period=trouble.last_given,
    )
    renamed = (
        recorded(
            "The new column {column}, which nothing uses, is probably {item}.",
            column=column.renamed_to,
            item=column.item,
        )
        for column in trouble.columns
        if column.renamed_to
    )
    return joined(
        [fault, *renamed, recorded("Correct the file or its profile, and load it again.")]
    )


def _of_runs(trouble: codes.OfRuns) -> str:
    match trouble:
        case codes.NeverRan():
            return recorded(
                "No run is on record. Start one in the browser or with `ews run`, and keep"
                " `ews schedule` going."
            )
        case codes.RunFailed(error):
            if error is None:
                return recorded(
                    "The last run was interrupted. Another finishes its work: start it in the"
                    " browser or with `ews run`."
                )
            return recorded("The last run failed: {error}", error=error)
        case codes.RunOverdue(day):
            return recorded(
                "A run is overdue: the last began on {day}. Check that `ews schedule` is running.",
                day=day,
            )
        case codes.RunAhead(run_id, day, today):
            return recorded(
                "Run {number} is dated {day}, but today is {today}. If today's date is right, that"
                ' run had a wrong clock: `ews runs void {number} --reason "..."` undoes it.',
                number=str(run_id),
                day=day,
                today=today,
            )
    assert_never(trouble)


def _of_record(trouble: codes.OfRecord) -> str:
    if isinstance(trouble, codes.OfRuns):
        return _of_runs(trouble)
    match trouble:
        case codes.Undelivered(destination, error):
            return recorded(
                "The digest for {destination} waits in the outbox: {error}.",
                destination=destination,
                error=error.rstrip("."),
            )
        case codes.FaultyTranslation(fault):
            return joined([recorded("A faulty translation is left out."), fault])
        case codes.NothingScored():
            return recorded(
                "The last run found no filing to score. Upload files or put them in the inbox, then"
                " start a run."
            )
        case codes.StaleData(period, missing, expected_by):
            return recorded(
                "The data is stale: most banks' latest filing is of {period}, and that of {missing}"
                " was expected by {day}.",
                period=period,
                missing=missing,
                day=expected_by,
            )
        case codes.FileRefused(_, file, message):
            return joined([recorded("{file} was refused.", file=file), message])
        case codes.RowsSetAside(_, rows, files):
            return recorded_n(
                "{count} row is set aside, from {files}. Decide in the browser, or see"
                " `ews set-aside list`.",
                "{count} rows are set aside, from {files}. Decide in the browser, or see"
                " `ews set-aside list`.",
                rows,
                files=recorded_some_of(files),
            )
        case codes.FlawedReports(kinds, banks, characters, files):
            which = (
                recorded("Some reports are flawed ({banks}).", banks=recorded_some_of(banks))
                if banks
                else recorded("Some reports are flawed.")
            )
            commands = joined_with_and([f"`ews report {kind}`" for kind in kinds])
            again = recorded("Then make them again with {commands}.", commands=commands)
            return joined([which, say_flaws(Flaws(characters, files)), again])
        case _:
            assert_never(trouble)


def in_brief(troubles: Sequence[Trouble]) -> tuple[list[Trouble], int]:
    """Return the first few of each topic, gravest first, and how many that leaves out."""
    shown = [
        trouble
        for topic in Topic
        for trouble in [each for each in troubles if each.topic == topic][:MOST_NAMED]
    ]
    return shown, len(troubles) - len(shown)


def say_in_brief(troubles: Sequence[Trouble]) -> list[str]:
    shown, more = in_brief(troubles)
    rest = recorded_n(
        "And {count} more. `ews trouble list` shows them all.",
        "And {count} more. `ews trouble list` shows them all.",
        more,
    )
    return [*map(say_trouble, shown), *([rest] if more else [])]


def _unit_changed(change: codes.UnitChanged) -> str:
    rate, banks = change.old_per_new, recorded_some_of(change.bank_ids)
    times = digits(f"{max(rate, 1 / rate):,.1f}".removesuffix(".0"))
    moved = recorded(
        later("From {period}, {amounts} are {factor} times smaller, as in another unit.")
        if rate > 1
        else later("From {period}, {amounts} are {factor} times larger, as in another unit."),
        period=change.period,
        amounts=recorded("the amounts of {banks}", banks=banks)
        if banks
        else recorded("the sector's amounts"),
        factor=times if change.is_settled else recorded("about {number}", number=times),
    )
    if not change.is_settled:
        outcome = recorded(
            "The exact rate is not known, so growth and all else that spans it is withheld."
        )
    elif banks:
        outcome = recorded("They were converted to the sector's unit.")
    else:
        outcome = recorded(
            "Earlier amounts were converted. Check any limits that you set in money."
        )
    fix = recorded(
        "Give the rate under [[unit_changes]] in ews.toml, or 1 if the move was real. If a file has"
        " the wrong unit, withdraw it."
    )
    return joined([moved, outcome, fix])


def _undone(each: codes.UndoneCorrection) -> str:
    kind = "" if each.kind == SOLO_MAIN else recorded_kind(each.kind)
    return recorded(
        "{item} of {bank} for {period} goes from {corrected} back to {restored}",
        item=each.item,
        bank=each.bank_id,
        period=remarked(dated(each.period), kind),
        corrected=digits(f"{each.corrected:,.12g}"),
        restored=digits(f"{each.restored:,.12g}"),
    )

"""The few words at the top of a bank's report, and the scores that they rest on."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ews.domain.alerts import Departure
from ews.domain.assignments import assignee_of
from ews.domain.phrases import decimals_apart
from ews.domain.reasons import ExitRecorded, OlderFiling, ScoreBelied, ScoreCaveat
from ews.domain.vocabulary import EXITS, Action, AlertKind, AlertStatus, Ending, RuleOutcome
from ews.language import later, tr, trc, trn
from ews.output import words
from ews.reports.alert_history import ending_in_words
from ews.reports.bank_record import BankRecord, RuleRow
from ews.reports.names import named
from ews.reports.reasons import say

MODEL_NAMES = {"mda": later("Discriminant"), "logit": later("Logit"), "probit": later("Probit")}
SCORE_DECIMALS = 4
RULES_NAMED = 2


class Verdict(NamedTuple):
    """`tone` is a class of the stylesheet. `notice` says that a bank still on alert has left."""

    level: str
    tone: str
    headline: str
    summary: str
    notice: str = ""


class ModelRow(NamedTuple):
    name: str
    score: str
    cutoff: str
    flagged: bool


def verdict_on(bank: BankRecord) -> Verdict:
    summary = " ".join(
        [*_older_filing(bank), _judgement(bank), *_on_rules(bank), *_circumstances(bank)]
    )
    if severity := bank.severity:
        notice = how_it_left(bank.departure)[1] if bank.departure else ""
        return Verdict(named(severity, "Severity"), severity, _since(bank), summary, notice)
    return Verdict(*_with_no_alert(bank), summary)


def _with_no_alert(bank: BankRecord) -> tuple[str, str, str]:
    if bank.has_left or bank.departure:
        day = words.day(bank.assessment.as_of)
        last_seen = tr("Last assessed on {day}", day=day) if bank.has_left else ""
        level, how = how_it_left(bank.departure)
        return level, "neutral", f"{how} {last_seen}".strip()
    if bank.closed_in_breach:
        headline = tr("Past a limit, though its alert was closed by hand")
        return trc("verdict", "Past limit"), "watch", headline
    if bank.score is None or bank.score.unscorable:
        return trc("verdict", "Not scored"), "neutral", tr("Its soundness is unknown")
    if bank.score.flagged:
        headline = tr("Flagged, though its alert was closed by hand")
        return trc("verdict", "Flagged"), "watch", headline
    if bank.rules[RuleOutcome.BREACHED]:
        headline = tr("No alert is open, but a screen picks it out")
        return trc("verdict", "No alert"), "sound", headline
    return trc("verdict", "No alert"), "sound", tr("No warning is in force")


def how_it_left(departure: Departure | None) -> tuple[str, str]:
    """Return a word and a sentence."""
    level, note = trc("verdict", "Left"), departure.coded_note if departure else None
    if departure and departure.ending in (*EXITS, Ending.STOPPED_FILING):
        level = ending_in_words(departure.ending)
    match note:
        case ExitRecorded(Ending.FAILURE, day):
            return level, tr("Failed on {day}.", day=words.day(day))
        case ExitRecorded(Ending.MERGER, day):
            return level, tr("Merged on {day}.", day=words.day(day))
        case ExitRecorded(Ending.CLOSURE, day):
            return level, tr("Ceased business on {day}.", day=words.day(day))
    return level, words.typeset(say(note)) if note else tr("No longer among the live banks.")


def model_rows(bank: BankRecord) -> list[ModelRow]:
    score, model = bank.score, bank.model
    if not score or not model:
        return []
    return [
        ModelRow(
            tr(name),
            write_score(method, value, decimals),
            write_cutoff(method, model.cutoffs[method], decimals),
            bool(score.flags[method]),
        )
        for method, name in MODEL_NAMES.items()
        if (value := score.scores[method]) is not None
        for decimals in [decimals_apart(value, model.cutoffs[method], SCORE_DECIMALS)]
    ]


def write_score(kind: str, value: float | None, decimals: int = SCORE_DECIMALS) -> str:
    """The logit and probit are probabilities, and so are never rounded to 0 or 1."""
    least = 10**-decimals
    if kind != "mda" and value is not None and not least <= value <= 1 - least:
        sign, bound = ("<", least) if value < least else (">", 1 - least)
        return sign + words.number(bound, decimals)
    return words.number(value, decimals)


def write_cutoff(kind: str, value: float | None, decimals: int = SCORE_DECIMALS) -> str:
    if value is None:
        return words.MISSING
    if kind == "mda":
        return tr("below {figure}", figure=words.number(value, decimals))
    decimals = decimals_apart(value, round(value), decimals)
    return tr("above {figure}", figure=words.number(value, decimals))


def _since(bank: BankRecord) -> str:
    opened_on = min(alert.opened_on for alert in bank.alerts)
    worst = {each.alert_id for each in bank.alerts if each.severity == bank.severity}
    reached = {
        event.alert_id: event.happened_on
        for event in bank.events
        if event.alert_id in worst
        and event.action in (Action.OPENED, Action.ESCALATED, Action.EASED)
        and event.severity == bank.severity
    }
    if bank.severity and len(reached) == len(worst) and min(reached.values()) > opened_on:
        return tr(
            "On alert since {day}, at {severity} since {later}",
            day=words.day(opened_on),
            severity=words.mid_sentence(named(bank.severity, "Severity")),
            later=words.day(min(reached.values())),
        )
    return tr("On alert since {day}", day=words.day(opened_on))


def _older_filing(bank: BankRecord) -> list[str]:
    """It is said first, since all that follows is about that filing."""
    caveats = bank.score.caveats if bank.score else ()
    return [words.typeset(say(each)) for each in caveats if isinstance(each, OlderFiling)]


def _judgement(bank: BankRecord) -> str:
    score = bank.score
    if score is None and AlertKind.UNSCORABLE not in {each.kind for each in bank.events}:
        return tr(
            "It has no main return of its own to score, but its filings are held to the limits."
        )
    if score is None:
        return tr("The bank has no usable filing, so it cannot be scored.")
    if isinstance(score.unscorable, ScoreBelied):
        return say(score.unscorable)
    if score.unscorable:
        return tr("The bank cannot be scored from its filing, and so cannot be taken for sound.")
    if bank.model is None and score.flagged:
        return tr("Ranked by its weakest component, it is among the sector's weakest banks.")
    if bank.model is None:
        return tr("Ranked by its weakest component, it is not among the sector's weakest banks.")
    tripped = [words.mid_sentence(row.name) for row in model_rows(bank) if row.flagged]
    if len(tripped) == len(MODEL_NAMES):
        return tr("All three models flag the bank as unsound.")
    if len(tripped) == 1:
        return tr("The {method} model flags the bank as unsound.", method=tripped[0])
    if tripped:
        return tr("The {methods} models flag the bank as unsound.", methods=words.listed(tripped))
    if score.flagged:
        return tr("The bank is flagged as unsound whatever the three models say.")
    return tr("None of the three models flags the bank.")


def _on_rules(bank: BankRecord) -> Iterator[str]:
    breached, passed, unassessed = (
        bank.rules[each]
        for each in (RuleOutcome.BREACHED, RuleOutcome.PASSED, RuleOutcome.NOT_ASSESSED)
    )
    if breached:
        warn = trn(
            "{count} rule of the {assessed} assessed warns",
            "{count} rules of the {assessed} assessed warn",
            len(breached),
            assessed=len(breached) + len(passed),
        )
        yield _naming(warn, breached)
    elif passed:
        yield _passes(bank, len(passed), is_all=not unassessed)
    if unassessed:
        not_assessed = trn(
            "{count} rule could not be assessed",
            "{count} rules could not be assessed",
            len(unassessed),
        )
        yield _naming(not_assessed, unassessed)
    if bank.alerts and (closed := bank.closed_in_breach):
        still_past = trn(
            "It is still past {count} limit whose alert was closed by hand",
            "It is still past {count} limits whose alerts were closed by hand",
            len(closed),
        )
        yield _naming(still_past, closed)


def _passes(bank: BankRecord, rules: int, *, is_all: bool) -> str:
    if _older_filing(bank) or (bank.score and isinstance(bank.score.unscorable, ScoreBelied)):
        if is_all:
            return tr("The filing in use passes every supervisory rule.")
        return trn(
            "The filing in use passes {count} rule.",
            "The filing in use passes {count} rules.",
            rules,
        )
    if is_all:
        return tr("It passes every supervisory rule.")
    return trn("It passes {count} rule.", "It passes {count} rules.", rules)


def _naming(sentence: str, rules: list[RuleRow]) -> str:
    titles = [words.mid_sentence(rule.title) for rule in rules]
    return f"{sentence}: {words.listed(titles)}." if len(rules) <= RULES_NAMED else f"{sentence}."


def _circumstances(bank: BankRecord) -> Iterator[str]:
    caveats = bank.score.caveats if bank.score else ()
    for each in caveats:
        if isinstance(each, ScoreCaveat) and not isinstance(each, OlderFiling):
            yield words.typeset(say(each))
    holders = {assignee_of(bank.assignments), *(alert.assignee for alert in bank.alerts)}
    if assignees := sorted(filter(None, holders)):
        yield tr("Assigned to {assignee}.", assignee=words.listed(assignees))
    if bank.alerts and all(alert.status == AlertStatus.SNOOZED for alert in bank.alerts):
        until = min(alert.snoozed_until or date.max for alert in bank.alerts)
        yield tr("Snoozed until {day}.", day=words.day(until))

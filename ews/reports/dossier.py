"""All that a bank's report or page says, from what runs recorded."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from ews.domain.alerts import Alert
from ews.domain.built_in import BUILT_IN, CORE_RATIOS
from ews.domain.periods import SCORECARD_PERIODS
from ews.domain.reasons import (
    AgainstLimit,
    ClearsPast,
    ClearsTogether,
    Driver,
    NotForBranch,
    Reason,
    Several,
    TooFewPeers,
)
from ews.domain.vocabulary import SCORE_KINDS, AlertKind, Preset, RuleOutcome
from ews.language import tr, trc, trn
from ews.output import words
from ews.reports.advice import first_steps
from ews.reports.alert_history import Entry, entries, title_of
from ews.reports.bank_record import BankRecord
from ews.reports.changes import what_changed
from ews.reports.other_filings import OtherFilingsTable, tables_of
from ews.reports.peer_groups import say_peer_group
from ews.reports.reasons import say
from ews.reports.starter import in_brief
from ews.reports.trends import Trend, trends_of
from ews.reports.under_stress import StressNote, note_on
from ews.reports.verdict import ModelRow, Verdict, model_rows, verdict_on

WHAT_WOULD_CLEAR = (ClearsPast, ClearsTogether)
LINES_OF_HISTORY, LETTERS_IN_A_LINE, LONGEST_ENTRY = 45, 85, 1200


class Dossier(BankRecord):
    """What the templates are given."""

    @property
    def particulars(self) -> list[str]:
        score, caveats = self.score, self.score.caveats if self.score else ()
        parts = [
            tr("Bank {id}", id=self.bank_id),
            score and tr("Filing of {period}", period=words.day(score.period)),
            tr("Assessed on {day}", day=words.day(self.assessment.as_of)),
            tr("Branch") if any(isinstance(each, NotForBranch) for each in caveats) else None,
            trc("a bank", "Systemic") if score and score.systemic else None,
            score and score.region,
            score and score.examiner and tr("Examiner: {name}", name=score.examiner),
        ]
        return [part for part in parts if part]

    @property
    def peer_note(self) -> str:
        if not self.peers:
            return ""
        caveats = self.score.caveats if self.score else ()
        why = "".join(f" {say(each)}" for each in caveats if isinstance(each, TooFewPeers))
        group = trn(
            "Peer group: {group} ({count} bank).",
            "Peer group: {group} ({count} banks).",
            self.peers.banks,
            group=say_peer_group(self.peers.peer_group),
        )
        return group + why

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_on(self)

    @cached_property
    def model_rows(self) -> list[ModelRow]:
        return model_rows(self)

    def reason_of(self, alert: Alert) -> Reason:
        """An alert keeps the peers' figures of the day it was written. Give it this run's."""
        score = self.score
        if not score or alert.closed_on or alert.period != score.period:
            return alert.coded_reason
        drivers = {each.term: each for each in score.reasons if isinstance(each, Driver)}
        rule = score.rules.get(alert.kind)
        breach = rule.detail if rule and rule.outcome == RuleOutcome.BREACHED else None

        def renewed(reason: Reason) -> Reason:
            match reason:
                case Several(parts):
                    return Several(tuple(map(renewed, parts)))
                case Driver():
                    return drivers.get(reason.term, reason)
                case AgainstLimit() if isinstance(breach, AgainstLimit):
                    return breach
            return reason

        return renewed(alert.coded_reason)

    @cached_property
    def warnings(self) -> list[tuple[str, str]]:
        """The title and reason of each warning that the score's reasons do not cover."""
        covered = SCORE_KINDS if self.score and self.score.flagged else ()
        reasons = {a.kind: self.reason_of(a) for a in self.alerts if a.kind not in covered}
        if self.score and self.score.unscorable:
            reasons.setdefault(AlertKind.UNSCORABLE, self.score.unscorable)
        rules = self.assessment.rules
        screens = [] if self.alerts or self.closed_in_breach else self.rules[RuleOutcome.BREACHED]
        return [
            *((title_of(kind, rules), say(why)) for kind, why in reasons.items()),
            *((row.title, row.detail) for row in screens),
            *(
                (tr("{rule}, closed by hand", rule=row.title), row.detail)
                for row in self.closed_in_breach
            ),
        ]

    @cached_property
    def reasons(self) -> list[str]:
        """What drives the score and, for a bank with no alert, where it stands best and worst."""
        recorded = self.score.reasons if self.score else ()
        reasons = [say(each) for each in recorded if not isinstance(each, WHAT_WOULD_CLEAR)]
        ranked = [row for row in self.components.values() if row.percentile is not None]
        differ = len({words.percentile(row.percentile) for row in ranked}) > 1
        # With no model the reasons name its weakest in the whole sector, which may be another.
        if differ and self.model and not self.alerts:
            ranked.sort(key=lambda row: row.percentile or 0)
            best, worst = (
                tr(
                    "{component} (risk percentile {percentile})",
                    component=words.mid_sentence(row.label),
                    percentile=words.percentile(row.percentile),
                )
                for row in (ranked[0], ranked[-1])
            )
            reasons.append(
                tr(
                    "Among its peers it stands best on {best} and worst on {worst}.",
                    best=best,
                    worst=worst,
                )
            )
        return reasons

    @property
    def what_would_clear(self) -> str:
        recorded = self.score.reasons if self.score else ()
        return " ".join(say(each) for each in recorded if isinstance(each, WHAT_WOULD_CLEAR))

    @property
    def model_warnings(self) -> Sequence[str]:
        """Equations from another country are never shown without saying so."""
        return self.model.notes if self.model and self.model.preset == Preset.KAZAKHSTAN else ()

    @property
    def model_origin(self) -> str:
        return in_brief(self.model.starter) if self.model and self.model.starter else ""

    @property
    def changes(self) -> list[str]:
        return what_changed(self)

    @property
    def no_change_because(self) -> str:
        if not self.periods[1:]:
            return tr("There is no earlier filing to compare with.")
        if not self.latest_moves:
            return tr("No ratio is known for both this filing and the one before.")
        if any(now is None and then is not None for *_, then, now in self.figures.values()):
            return tr(
                "Nothing of note moved in the figures that both of its last two filings give."
            )
        return tr("Nothing of note moved since the filing before.")

    @property
    def to_examine(self) -> list[tuple[str, str]]:
        return first_steps(self)

    @cached_property
    def other_filings(self) -> list[OtherFilingsTable]:
        return tables_of(self)

    @property
    def under_stress(self) -> StressNote | None:
        recorded = self.score and self.score.under_stress
        return note_on(recorded, self.amount_unit) if recorded else None

    @cached_property
    def trends(self) -> list[Trend]:
        return trends_of(self)

    @cached_property
    def history(self) -> list[Entry]:
        return entries(self.events, self.assessment.rules, self.assignments)

    @property
    def history_on_paper(self) -> list[Entry]:
        """The latest entries that fit in about a page. The bank's web page has them all, whole."""
        shown = [e._replace(text=words.shortened(e.text, LONGEST_ENTRY)) for e in self.history]
        lines = accumulate(len(each.text) // LETTERS_IN_A_LINE + 1.4 for each in shown)
        return [each for each, used in zip(shown, lines, strict=True) if used <= LINES_OF_HISTORY]

    @property
    def caveats(self) -> list[str]:
        filed = list(zip(self.periods, self.trail.versions, strict=True))[-SCORECARD_PERIODS:]
        amended = [words.day(period) for period, version in filed if version > 1]
        notes = []
        if amended:
            notes.append(
                tr("Amended after first filing: {periods}.", periods=words.listed(amended))
            )
        if len(self.periods) == 1:
            notes.append(tr("There is a single filing, so no change or trend can be shown."))
        if absent := [BUILT_IN[key].phrase for key in CORE_RATIOS if key not in self.indicators]:
            notes.append(
                tr(
                    "The sector's filings lack the inputs for {ratios}.",
                    ratios=words.listed(absent),
                )
            )
        on_score = map(say, self.score.caveats if self.score else ())
        return list(
            dict.fromkeys([*on_score, *notes, *map(say, self.model.notes if self.model else ())])
        )

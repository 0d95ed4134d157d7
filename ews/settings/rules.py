"""Supervisory limits. The rulebooks in ews/rules/ are written in these same terms."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ews.domain.condition import Condition, parse_condition
from ews.domain.filing_kinds import Basis, return_name
from ews.settings.section import Section, Translations


def _checked(text: str) -> str:
    parse_condition(text)
    return text


ConditionText = Annotated[str, AfterValidator(_checked)]
ReturnText = Annotated[str, AfterValidator(return_name)]
Consequence = Literal["screen", "watch", "high", "critical"]


class Grade(Section):
    name: str | None = Field(
        None, examples=["Inside the buffer"], description="What a bank in this grade is called."
    )
    names: Translations = Field(
        {}, examples=[{"es": "Dentro del colchón"}], description="The `name` in other languages."
    )
    breached_when: ConditionText = Field(
        examples=["R2 < 0.125"], description="The condition that puts a bank in it."
    )
    severity: Consequence = Field(
        examples=["watch"], description="The alert that it opens. A `screen` opens none."
    )


class Limit(Section):
    rule: str = Field(
        pattern="^[a-z][a-z0-9_]{0,39}$",
        examples=["capital_adequacy"],
        description="The rule that this amends or adds. It is also the kind of its alerts.",
    )
    breached_when: ConditionText | None = Field(
        None,
        examples=["R2 < 0.10"],
        description="Comparisons with fractions or percentages, joined by `and` and `or`.",
    )
    since: date | None = Field(
        None, examples=[date(2025, 1, 1)], description="It applies to periods from this day on."
    )
    until: date | None = Field(
        None, examples=[date(2026, 12, 31)], description="It applies to periods up to this day."
    )
    bank: str | None = Field(
        None, examples=["007"], description="The one bank that it applies to. Unset: all."
    )
    type: str | None = Field(
        None, examples=["microfinance"], description="It applies to this `type` of the register."
    )
    group: str | None = Field(
        None, examples=["North"], description="It applies to this `group` of the register."
    )
    systemic: bool | None = Field(
        None, examples=[True], description="It applies to systemic banks, or if false to the rest."
    )
    basis: Basis | None = Field(
        None, examples=["solo"], description="It applies to `solo` or `consolidated`. Unset: both."
    )
    return_name: ReturnText | None = Field(
        None,
        alias="return",
        examples=["weekly"],
        description="The one return that it applies to, which may be `main`. Unset: all.",
    )
    severity: Consequence | None = Field(
        None,
        examples=["critical"],
        description="A `screen` opens no alert. Unset: the rule's own, else `critical`.",
    )
    title: str | None = Field(
        None, examples=["Minimum total capital"], description="The rule's name. A new one needs it."
    )
    titles: Translations = Field(
        {}, examples=[{"es": "Capital total mínimo"}], description="The `title` in other languages."
    )
    citation: str | None = Field(
        None, examples=["Banking Act, section 12"], description="Where the limit is laid down."
    )
    citations: Translations = Field(
        {},
        examples=[{"es": "Ley de Bancos, artículo 12"}],
        description="The `citation` in other languages.",
    )
    applies_when: ConditionText | None = Field(
        None, examples=["total_assets > 1e6"], description="It applies only to such banks."
    )
    grades: list[Grade] = Field(
        [],
        description="Further conditions. Of those that hold, the gravest counts.",
    )

    @property
    def breaches(self) -> list[Condition]:
        texts = [self.breached_when, *(each.breached_when for each in self.grades)]
        return [parse_condition(text) for text in texts if text]

    @property
    def conditions(self) -> list[Condition]:
        return [*map(parse_condition, filter(None, [self.applies_when])), *self.breaches]

    @property
    def of_register(self) -> dict[str, str | bool]:
        """What the register must say of a bank for it to apply."""
        asked = {"type": self.type, "group": self.group, "systemic": self.systemic}
        return {key: value for key, value in asked.items() if value not in (None, "")}

    @property
    def precedence(self) -> tuple[bool, bool, int, date, bool]:
        """The more particular limit prevails, and then the later."""
        narrowing = len(self.of_register) + bool(self.basis) + bool(self.return_name)
        narrowing += "systemic" in (self.applies_when or "")
        since = self.since or date.min
        return bool(self.bank), bool(self.group), narrowing, since, bool(self.applies_when)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not self.breached_when and not self.grades:
            raise ValueError("a limit needs breached_when.")
        if (self.titles and not self.title) or (self.citations and not self.citation):
            raise ValueError("titles translate a title, and citations a citation: give that too.")
        if self.since and self.until and self.until < self.since:
            raise ValueError("until is earlier than since.")
        return self


class RuleSettings(Section):
    rulebooks: list[Literal["general", "basel", "us"]] | None = Field(
        None,
        examples=[["general", "basel"]],
        description="The shipped rules to start from. Unset: `general`, and `us` or `basel`.",
    )
    off: list[str] = Field([], examples=[["fast_growth"]], description="Rules to leave out.")
    limits: list[Limit] = Field(
        [],
        examples=[[{"rule": "capital_adequacy", "breached_when": "R2 < 0.10"}]],
        description="Your own limits. Where they apply, they take the place of the shipped ones.",
    )

"""Peer groups in words."""

from ews.domain.peer_groups import SYSTEMIC, WHOLE_SECTOR, SizeGroup
from ews.language import figure, tr
from ews.output import words


def say_peer_group(name: str) -> str:
    """What the register calls a group, type or region stays as it was written."""
    kind, lower, upper = SizeGroup.named(name)
    own_words = {SYSTEMIC[True]: tr("systemic"), SYSTEMIC[False]: tr("not systemic")}
    parts = [own_words.get(each.lower(), each) for each in kind.split(", ") if each != WHOLE_SECTOR]
    if lower and upper:
        parts.append(tr("assets {lower} to {upper}", lower=_money(lower), upper=_money(upper)))
    elif lower:
        parts.append(tr("assets {amount} and over", amount=_money(lower)))
    elif upper:
        parts.append(tr("assets under {amount}", amount=_money(upper)))
    if parts == kind.split(", "):
        return name
    return words.capitalised(", ".join(parts)) or tr("All banks")


def _money(units: float) -> str:
    scale = words.scale_for(
        units, least=1, smallest=words.THOUSANDS if units >= 1e3 else words.UNITS
    )
    return words.with_currency(tr(scale.in_short, figure=figure(units / scale.size, "g")))

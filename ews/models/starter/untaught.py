"""The points that the starter gives to inputs which no lesson has weighed."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Final

from ews.domain.indicator import Component, Indicator
from ews.models.starter.inputs import is_known

# The points from the safest bank to the riskiest that a component has, if no lesson speaks for it.
FULL_POINTS: Final = 2.5
# Where one does, the component's other inputs share this much.
POINTS_BESIDE_A_LESSON: Final = 1.25


class UntaughtPoints:
    """Shares them out by CAMEL component. `known` are the inputs that a lesson may weigh."""

    def __init__(self, inputs: Mapping[str, Indicator]) -> None:
        self._inputs = inputs
        self.known = [key for key, each in inputs.items() if is_known(each)]

    def beside(self, taught: Collection[str]) -> dict[str, float]:
        """Return each input's points on top of a lesson's.

        Liquidity always gets some. Few banks of the lessons' countries failed for want of it,
        and elsewhere many do.
        """
        spoken_for = {self._inputs[key].component for key in taught}
        sharing = {
            key: each.component
            for key, each in self._inputs.items()
            if key not in taught or (each.component == Component.LIQUIDITY and each.on_scorecard)
        }
        counts = Counter(sharing.values())
        return dict.fromkeys(self._inputs, 0.0) | {
            key: (POINTS_BESIDE_A_LESSON if component in spoken_for else FULL_POINTS)
            / counts[component]
            for key, component in sharing.items()
        }

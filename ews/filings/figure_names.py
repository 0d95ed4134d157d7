"""The figures that a file can give by name: items, and indicators worked out beforehand."""

from typing import Final

from ews.domain.built_in import BUILT_IN
from ews.domain.items import ITEMS
from ews.filings.captions import caption_key

READY_RATIOS: Final = BUILT_IN
KNOWN_FIGURES: Final = (*READY_RATIOS, *ITEMS)
FIGURE_BY_CAPTION_KEY: Final = {caption_key(name): name for name in KNOWN_FIGURES}

"""What a report lacks, and what to install or mend."""

import unicodedata
from typing import Final

from ews.domain.flaws import LOGO, Flaws
from ews.language.recorded import joined, joined_with_and, recorded, recorded_n, remarked

MOST_SHOWN: Final = 3
# Debian's packages, by the first word of a character's name in Unicode.
USUAL_FONTS: Final = "fonts-noto-core"
EAST_ASIAN: Final = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"}


def say_flaws(flaws: Flaws) -> str:
    sentences = [_say_boxes(flaws.characters)] if flaws.characters else []
    if LOGO in flaws.files:
        sentences.append(
            recorded(
                "The logo is missing or damaged. Make `logo` under [reports] in ews.toml name a"
                " sound SVG, PNG or JPEG file."
            )
        )
    if others := [name for name in flaws.files if name != LOGO]:
        sentences.append(
            recorded(
                "The templates ask for {files}, which could not be read from their folder.",
                files=joined_with_and(others),
            )
        )
    return joined(sentences)


def _say_boxes(characters: str) -> str:
    by_script: dict[str, list[str]] = {}
    for character in characters:
        by_script.setdefault(_script_of(character), []).append(character)
    lacking = joined_with_and([_examples(script, found) for script, found in by_script.items()])
    packages = {
        "fonts-noto-cjk" if each in EAST_ASIAN else USUAL_FONTS for each in by_script if each
    }
    said = [
        recorded("Some characters print as boxes, as no font has {characters}.", characters=lacking)
    ]
    if packages:
        said.append(
            recorded(
                "Install fonts that do; on Debian, {packages}.",
                packages=joined_with_and(sorted(packages)),
            )
        )
    if "" in by_script:
        said.append(
            recorded("Take the signs that are no letters out of the name or note that has them.")
        )
    return joined(said)


def _script_of(character: str) -> str:
    """Return nothing for a pictogram or a private code, which a font for text would not mend."""
    is_text = unicodedata.category(character) != "So"
    return unicodedata.name(character, "").partition(" ")[0].partition("-")[0] if is_text else ""


def _examples(script: str, characters: list[str]) -> str:
    shown = [f"{each if script else ''} U+{ord(each):04X}".strip() for each in characters]
    if (more := len(shown) - MOST_SHOWN) > 0:
        shown[MOST_SHOWN:] = [recorded_n("{count} more", "{count} more", more)]
    name = recorded("Chinese") if script == "CJK" else script.capitalize() or recorded("some signs")
    return remarked(name, joined(shown, ", "))

"""Everything that a user can put right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

_PROBLEMS_LISTED = 200


class SynthError(Exception):
    """Bad input or a refusal. The message names the place, the cause and the way out."""


class NothingToShow(SynthError):
    """The store holds nothing for this table or figure."""


class TooMuchToShow(NothingToShow):
    """The figure would be too large to read."""


@dataclass(frozen=True)
class Problem:
    """Something wrong at one place in a user's file."""

    row: int | None
    column: str | None
    message: str

    def __str__(self) -> str:
        place = [f"row {self.row}"] if self.row is not None else []
        place += [f'"{self.column}"'] if self.column else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class ProblemsError(SynthError):
    """All the problems of one file, and what to do about them."""

    def __init__(self, file: str, problems: Sequence[Problem], advice: str = "") -> None:
        self.problems = list(problems)
        heading = f"{file}: {counted(len(problems), 'problem')}, nothing was stored"
        super().__init__("\n".join([heading, *listed(problems), advice]).rstrip())


def listed(problems: Sequence[object]) -> list[str]:
    """Indented lines for a message, cut short where nobody would read on."""
    lines = [f"  {problem}" for problem in problems[:_PROBLEMS_LISTED]]
    if len(problems) > _PROBLEMS_LISTED:
        lines.append(f"  and {len(problems) - _PROBLEMS_LISTED:,} more")
    return lines


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "study", "studies")
    ('1 row', '1,200 studies')
    """
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no choice is near.

    >>> did_you_mean("strok", ["Stroke", "Sepsis"])
    ' Did you mean "Stroke"?'
    """
    by_lower = {choice.casefold(): choice for choice in choices}
    typed = word.casefold()
    near = get_close_matches(typed, by_lower, n=3) or [key for key in by_lower if typed and typed in key][:3]
    quoted = " or ".join(f'"{by_lower[key]}"' for key in near)
    return f" Did you mean {quoted}?" if near else ""

"""Mistakes in what a user wrote, each naming its field and the fix."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

Path = tuple[str | int, ...]


class Mistake(NamedTuple):
    path: Path
    problem: str

    def __str__(self) -> str:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path)
        return f"{field.removeprefix('.')}: {self.problem}" if field else self.problem


class SpecError(ValueError):
    """A study that cannot run as written. The text has one line per mistake."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        super().__init__(mistakes)
        self.mistakes = list(mistakes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))

    @classmethod
    def at(cls, path: Path, problem: str) -> "SpecError":
        return cls([Mistake(path, problem)])


def closest(word: object, choices: Iterable[str]) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(str(word)[:100].lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: object, choices: Sequence[str]) -> str:
    """The fix for a word that is not among the choices."""
    match = closest(word, choices)
    return f"did you mean {match}?" if match else f"use one of: {', '.join(choices)}"

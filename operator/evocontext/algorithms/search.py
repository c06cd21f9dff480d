"""What an algorithm is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evocontext.api.base import Json
from evocontext.api.scalars import Params
from evocontext.api.study import StudySpec
from evocontext.llm.model import Consultation
from evocontext.search.space import Key, Space


class Result(NamedTuple):
    """An exemplar: a trial that succeeded, or a row of the history, whose number is negative."""

    number: int
    origin: str
    params: Params
    value: float


class Proposal(NamedTuple):
    params: Params
    origin: str
    parents: Sequence[int] = ()
    why: str = ""
    fallback: str | None = None
    asked_in: int | None = None
    memo: Json | None = None


@dataclass(frozen=True)
class Search:
    spec: StudySpec
    space: Space
    number: int
    """The number of the trial to propose."""
    rng: np.random.Generator
    results: list[Result]
    """Best first."""
    failed: list[Params]
    running: list[Params]
    tried: list[Params]
    """Every trial of this study, whatever became of it, oldest first."""
    taken: set[Key]
    """Proposing one of these would be a repeat."""
    memo: Json
    """What the last proposal left for this one."""
    model: Consultation | None

    @property
    def warm(self) -> bool:
        return any(result.number < 0 for result in self.results)

    def is_new(self, params: Params) -> bool:
        return self.space.key(params) not in self.taken

    @cached_property
    def first_untried(self) -> Params | None:
        """None once the space is used up, and then no algorithm is asked."""
        return next(filter(self.is_new, self.space), None)

    def sample_untried(self) -> Params:
        for _ in range(100):
            if self.is_new(params := self.space.sample(self.rng)):
                return params
        assert self.first_untried is not None
        return self.first_untried

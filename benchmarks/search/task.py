"""What every task offers, be it a table of measurements or a formula."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from benchmarks.search.space import Array, Params, Space


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def seed_of(*parts: object) -> int:
    return int(digest(*parts), 16) % 2**31


def rng_of(*parts: object) -> np.random.Generator:
    return np.random.default_rng(seed_of(*parts))


class Scale(NamedTuple):
    best: float
    better_half: float
    worst: float


@dataclass(eq=False)
class Family:
    """Tasks that share a space, and so can be each other's history."""

    name: str
    space: Space
    metric: str = "loss"
    direction: str = "minimize"
    model: str | None = None
    tasks: list["Task"] = field(default_factory=list)

    @property
    def sign(self) -> int:
        """Turns a score into a loss, and back."""
        return 1 if self.direction == "minimize" else -1


@dataclass(eq=False)
class Task(ABC):
    family: Family
    title: str
    task_set: str
    """suite, synthetic or tuning; or long, for the task that stands in long runs for a family outside the suite."""
    description: str | None = None
    noise: float = 0.0
    """The standard deviation of what a study observes, in units of regret."""

    @property
    def name(self) -> str:
        return f"{self.family.name}/{self.title}"

    @abstractmethod
    def loss(self, params: Params) -> float:
        """Free of noise. NaN if the training failed."""

    @property
    @abstractmethod
    def known(self) -> tuple[Array, Array]:
        """Rows that trained successfully, and their losses."""

    @property
    def least_loss(self) -> float:
        return float(self.known[1].min())

    @cached_property
    def scale(self) -> Scale:
        losses = np.sort(self.known[1])
        return Scale(self.least_loss, float(losses[: len(losses) // 2].mean()), float(losses[-1]))

    def regret(self, loss: float) -> float:
        return (loss - self.scale.best) / ((self.scale.better_half - self.scale.best) or 1)

    def observe(self, loss: float, rng: np.random.Generator) -> float:
        return loss + self.noise * (self.scale.better_half - self.scale.best) * rng.normal()

    @cached_property
    def fingerprint(self) -> str:
        # Single precision hides the last bits, in which platforms differ.
        numbers = hashlib.sha256(b"".join(array.astype("<f4").tobytes() for array in self.known)).hexdigest()
        return digest(self.family.space.parameters, self.family.direction, self.noise, numbers)

"""Hyperparameter optimisation by a genetic algorithm and a language model in turn."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evocontext.api.errors import SpecError
    from evocontext.optimizer import Optimizer

__all__ = ["Optimizer", "SpecError"]

# Loaded on first use, so that `evocontext --help` does not wait for NumPy.
_HOMES = {"Optimizer": "evocontext.optimizer", "SpecError": "evocontext.api.errors"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

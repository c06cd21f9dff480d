"""The default: `evocontext` with a language model, and `genetic` without."""

from evocontext.algorithms import evocontext, genetic
from evocontext.algorithms.search import Proposal, Search


def propose(search: Search) -> Proposal:
    return evocontext.propose(search) if search.model else genetic.propose(search)

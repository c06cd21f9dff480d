"""EvoContext (Electronics 14(11), 2253, 2025): evolution and the language model in turn."""

from evocontext.algorithms.rounds import Round, continue_round, last_round, start_round
from evocontext.algorithms.search import Proposal, Search


def propose(search: Search) -> Proposal:
    return continue_round(search, "opening", "llm", "genetic") or start_round(search, _next_round(search))


def _next_round(search: Search) -> Round:
    match last_round(search):
        case "genetic":
            return "llm"
        case "llm":
            return "genetic"
        case None if not search.past.leaders:
            return "opening"
    return search.spec.algorithm.first

"""A round yields several proposals at once. Those not yet used wait in the memo of the latest trial."""

from typing import Literal

from evocontext.algorithms import design
from evocontext.algorithms.advice import Brief, advise
from evocontext.algorithms.breeding import breed
from evocontext.algorithms.search import Proposal, Search
from evocontext.api.base import Json
from evocontext.search.space import OutsideSpace

Round = Literal["opening", "llm", "genetic"]

_MAX_EXAMPLES = 200


def last_round(search: Search) -> Round | None:
    return search.memo.get("round")


def continue_round(search: Search, *rounds: Round) -> Proposal | None:
    """The next proposal of the last round, if that was one of `rounds` and has any left."""
    last = last_round(search)
    if last is None or last not in rounds:
        return None
    waiting = still_waiting(search)
    return _hand_out(search, last, waiting) if waiting else None


def start_round(search: Search, kind: Round) -> Proposal:
    needs_results = kind == "genetic" or (kind == "llm" and search.spec.algorithm.examples > 0)
    if needs_results and not search.exemplars:
        # A free slot is never held back: it gets a design point, and the round waits for the next one.
        return design.propose(search)._replace(memo=search.memo | {"waiting": []})
    return _hand_out(search, kind, breed(search, count=2) if kind == "genetic" else advise(search, _brief(search)))


def _hand_out(search: Search, kind: Round, proposals: list[Proposal]) -> Proposal:
    first, *rest = proposals
    if first.fallback:
        # Bred only now, from the latest results.
        first = breed(search, count=1)[0].in_place_of(first)
    return first._replace(memo={"round": kind, "waiting": packed(rest)})


def _brief(search: Search) -> Brief:
    options, results = search.spec.algorithm, search.exemplars
    offspring = [r for r in results if r.origin == "genetic"] if options.example_scope == "offspring" else []
    chosen = (offspring or results)[: _MAX_EXAMPLES if options.example_scope == "all" else options.examples]
    if options.example_order == "random":
        chosen = [chosen[index] for index in search.rng.permutation(len(chosen))]
    examples = chosen[::-1] if options.example_order == "ascending" else chosen
    return Brief(options.proposals, examples if options.examples else None)


def packed(proposals: list[Proposal]) -> list[Json]:
    return [{field: value for field, value in p._asdict().items() if value not in (None, ())} for p in proposals]


def still_waiting(search: Search) -> list[Proposal]:
    return [proposal for stored in search.memo.get("waiting", []) if (proposal := _still_usable(search, stored))]


def _still_usable(search: Search, stored: Json) -> Proposal | None:
    proposal = Proposal(**stored)
    if proposal.fallback:
        return proposal
    try:
        params = search.space.read(proposal.params)
    except OutsideSpace:  # The space has been edited since.
        return None
    return proposal._replace(params=params) if search.is_new(params) else None

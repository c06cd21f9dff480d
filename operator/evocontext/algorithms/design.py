"""Space-filling points, for when there is nothing to learn from."""

from evocontext.algorithms.search import Proposal, Search

_CANDIDATES = 16
_NEIGHBOURS = 200


def propose(search: Search) -> Proposal:
    """The centre first; then, of a few random points, the farthest from all that has been tried."""
    if not search.tried:
        centre = search.space.build(lambda d: d.quantile(0.5 if d.ordered else search.rng.random()))
        return Proposal(centre if search.is_new(centre) else search.sample_untried(), "design")
    candidates = [search.sample_untried() for _ in range(_CANDIDATES)]
    clearance = search.space.distances(candidates, search.tried[-_NEIGHBOURS:]).min(axis=1)
    return Proposal(candidates[clearance.argmax()], "design")

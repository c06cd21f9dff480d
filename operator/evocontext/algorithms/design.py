"""Space-filling points, for when there is nothing to learn from."""

import numpy as np

from evocontext.algorithms.search import Proposal, Search

_CANDIDATES = 24
_NEIGHBOURS = 200
# Far enough from the centre to show a parameter's effect, and short of the extremes, where training tends to break.
_REACH = 0.25


def propose(search: Search) -> Proposal:
    """The centre first; then, of a few random points, the farthest from all that has been tried."""
    cube, rng = search.cube, search.rng
    rows, tried = cube.sample(_CANDIDATES, rng), cube.encode(search.tried[-_NEIGHBOURS:])
    offsets = _REACH * rng.choice([-1, 1], rows.shape) if len(tried) else 0
    inner = cube.snap(np.where(cube.ordered, 0.5 + offsets, rows))
    for candidates in (inner, rows):
        clearance = cube.distances(cube.active(candidates), tried).min(axis=1, initial=1)
        if search.is_new(params := cube.decode(candidates[clearance.argmax()])):
            break
    else:
        params = search.sample_untried()
    why = "It lies far from every trial so far." if len(tried) else "Nothing is known yet, so it starts in the middle."
    return Proposal(params, "design", why=why)

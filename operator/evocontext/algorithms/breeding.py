"""The genetic half of a round."""

from collections.abc import Iterator

from evocontext.algorithms import design
from evocontext.algorithms.search import Proposal, Search
from evocontext.search.genetic import crossover, draw_parents, genome_of, mutate, selection_probabilities

_MATINGS = 50
_NEIGHBOURS = 200


def breed(search: Search, count: int) -> list[Proposal]:
    """Up to `count` new children; or one design point, if there is no parent or no child is new."""
    children: dict[object, Proposal] = {}
    for child in _offspring(search):
        if search.is_new(child.params) and not _nearest_to_a_failure(search, child):
            children.setdefault(search.space.key(child.params), child)
        if len(children) == count:
            break
    return list(children.values()) or [design.propose(search)]


def _offspring(search: Search) -> Iterator[Proposal]:
    if not search.results:
        return
    space, rng, options = search.space, search.rng, search.spec.algorithm
    probabilities = selection_probabilities([r.value for r in search.results], search.spec.objectives[0].sign)
    for _ in range(_MATINGS):
        parents = [search.results[index] for index in draw_parents(probabilities, rng)]
        first, second = (genome_of(parent.params, space, rng) for parent in parents)
        numbers = list(dict.fromkeys(parent.number for parent in parents))
        for genome in crossover(first, second, options.crossover_rate, rng):
            mutant = mutate(genome, space, options.mutation_rate, options.sigma, rng)
            yield Proposal(space.active(mutant), "genetic", numbers)


def _nearest_to_a_failure(search: Search, child: Proposal) -> bool:
    if not search.failed:
        return False
    to_failure = search.space.distances([child.params], search.failed[-_NEIGHBOURS:]).min()
    to_result = search.space.distances([child.params], [r.params for r in search.results[:_NEIGHBOURS]]).min()
    return bool(to_failure < to_result)

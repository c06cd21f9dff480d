"""Bayesian optimisation with a Gaussian process."""

from evocontext.algorithms import opening
from evocontext.algorithms.screening import Screen, remembering
from evocontext.algorithms.search import Proposal, Search
from evocontext.api.kernel_grammar import parse_kernel
from evocontext.search.acquisition import confidence_bound, expected_improvement, probability_of_improvement
from evocontext.search.kernels import TuningKernel, kernel_of


def propose(search: Search) -> Proposal:
    if first := opening.propose(search):
        return first
    options, screen = search.spec.algorithm, Screen(search)
    acquisition, measure = {
        "ei": (expected_improvement, "expected improvement"),
        "pi": (probability_of_improvement, "probability of improvement"),
        "ucb": (confidence_bound(len(search.own_results)), "confidence bound"),
    }[options.acquisition]
    size = search.cube.size
    process = screen.fit(kernel_of(parse_kernel(options.kernel), size) if options.kernel else TuningKernel(size))
    choice = screen.choose(screen.surrogate.appraiser(process, acquisition))
    return remembering(choice.credited(f"It has the best {measure} of the candidates."), search, process)

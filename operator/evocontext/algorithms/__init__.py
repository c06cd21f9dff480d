"""The search algorithms. Each is a function from what is known to the next proposal, and keeps no state."""

from collections.abc import Callable

from evocontext.algorithms import adaptive, cake, evocontext, genetic, gp, llm, random
from evocontext.algorithms.search import Proposal, Search
from evocontext.api.algorithms import AlgorithmName

# An entry here enrols the algorithm in the contract suite.
ALGORITHMS: dict[AlgorithmName, Callable[[Search], Proposal]] = {
    "adaptive": adaptive.propose,
    "cake": cake.propose,
    "evocontext": evocontext.propose,
    "genetic": genetic.propose,
    "gp": gp.propose,
    "llm": llm.propose,
    "random": random.propose,
}

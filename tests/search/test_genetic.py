"""The operators' frequencies against the method's probabilities."""

from collections import Counter

import numpy as np
import pytest

from evocontext.api.algorithms import Algorithm
from evocontext.search.cube import Cube
from evocontext.search.genetic import crossover, draw_parents, mutate, selection_probabilities
from evocontext.search.space import Space
from evocontext.study.validation import read_spec
from tests.support.studies import X, optimize, spec

DRAWS = 5000
METHOD = Algorithm()
COLOUR = {"name": "colour", "type": "categorical", "values": ["red", "green", "blue"]}


def near(probability, draws=DRAWS):
    return pytest.approx(probability, abs=4 * (probability * (1 - probability) / draws) ** 0.5)


def mutants(parameter, gene, rate=METHOD.mutation_rate, sigma=METHOD.sigma):
    cube, rng = Cube(Space(read_spec(spec(parameters=[parameter])).parameters)), np.random.default_rng(0)
    rows = mutate(cube.encode([{parameter["name"]: gene}] * DRAWS), cube, rate, sigma, rng)
    return [cube.decode(row)[parameter["name"]] for row in rows]


def test_parents_are_drawn_in_proportion_to_fitness():
    probabilities, rng = selection_probabilities([0.1, 0.2, 0.7], sign=1), np.random.default_rng(0)
    pairs = draw_parents(probabilities, DRAWS, rng).tolist()
    firsts = Counter(first for first, _ in pairs)
    assert [firsts[index] / DRAWS for index in range(3)] == [near(0.1), near(0.2), near(0.7)]
    assert all(first != second for first, second in pairs)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("scores", [[1, 2, 3], [-3, -2, -1], [-1, 0, 1], [0, 1, 2], [1e-6, 1, 1e6]])
def test_s5_a_better_score_is_fitter_and_none_is_unfit(scores, sign):
    probabilities = selection_probabilities(scores, sign)
    assert probabilities.min() > 0 and probabilities.sum() == pytest.approx(1)
    assert (np.diff(probabilities) * sign > 0).all()


def test_a_fifth_of_the_parameters_are_swapped_each_on_its_own():
    first, second = crossover(
        np.zeros((DRAWS, 2)), np.ones((DRAWS, 2)), METHOD.crossover_rate, np.random.default_rng(0)
    )
    assert first[:, 0].mean() == near(0.2)
    assert first.all(axis=1).mean() == near(0.04)
    assert (first + second == 1).all()


def test_four_in_five_categories_become_a_different_one():
    counts = Counter(mutants(COLOUR, "red"))
    assert [counts[colour] / DRAWS for colour in COLOUR["values"]] == [near(0.2), near(0.4), near(0.4)]


def test_four_in_five_numbers_get_noise_of_sigma_one_and_are_clipped():
    counts = Counter(mutants(X, 0.5))
    beyond_half_a_sigma = 0.8 * 0.3085
    assert [counts[x] / DRAWS for x in (0.5, 0, 1)] == [near(0.2), near(beyond_half_a_sigma), near(beyond_half_a_sigma)]


def test_noise_is_on_the_logarithmic_scale_where_the_parameter_is():
    decades = np.log10(mutants(X | {"min": 1e-10, "log": True}, 1e-5, rate=1, sigma=0.1))
    assert (decades.mean(), decades.std()) == pytest.approx((-5, 1), abs=0.05)


@pytest.mark.parametrize(
    ("options", "expected"), [({"mutationRate": 0}, 0.2), ({"crossoverRate": 0}, 0.8), ({}, 0.2 * 0.2 + 0.8 * 0.8)]
)
def test_a_study_uses_these_rates(options, expected):
    bits = [{"name": f"bit{index}", "type": "categorical", "values": [0, 1]} for index in range(100)]
    history = [{"params": {bit["name"]: value for bit in bits}, "metrics": {"score": 1}} for value in (0, 1)]
    changed = []
    for seed in range(20):
        study = spec(1, parameters=bits, seed=seed, algorithm={"name": "genetic", **options})
        [child] = optimize(study, lambda _: 1, history).trials
        changed += [value != -1 - child.parents[0] for value in child.params.values()]
    assert np.mean(changed) == near(expected, len(changed))

import json
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocontext.search.cube import Cube
from evocontext.search.space import OutsideSpace, Space
from evocontext.study.validation import read_spec
from tests.support.studies import MIXED, X, spec


def space_of(*parameters):
    return Space(read_spec(spec(parameters=list(parameters))).parameters)


@given(st.lists(st.floats(1e-200, 1e15), min_size=2, max_size=2).map(sorted), st.booleans(), st.floats(-1, 2))
def test_a_float_stays_in_its_range_and_reaches_both_ends(bounds, log, unit):
    low, high = bounds
    x = space_of(X | {"min": low, "max": high, "log": log}).dimensions["x"]
    assert low <= x.from_unit(unit) <= high
    assert (x.from_unit(0), x.from_unit(1)) == (low, high)
    assert 0 <= x.to_unit(x.from_unit(unit)) <= 1


@given(st.integers(-999, 999), st.integers(1, 99), st.integers(1, 50), st.integers(-6, 3), st.floats(0, 1))
def test_s6_a_stepped_value_is_the_decimal_a_person_would_write(start, stride, count, exponent, unit):
    levels = [float(Decimal(start + stride * index).scaleb(exponent)) for index in range(count + 1)]
    x = space_of(X | {"min": levels[0], "max": levels[-1], "step": float(Decimal(stride).scaleb(exponent))}).dimensions[
        "x"
    ]
    assert list(x) == levels
    assert x.from_unit(unit) in levels and x.quantile(unit) in levels


@given(st.integers(0, 10**6))
def test_a_stored_configuration_comes_back_with_its_types_and_order(seed):
    space = space_of(*MIXED, {"name": "mix", "type": "categorical", "values": [1, 0.5, True, "one"]})
    params = space.sample(np.random.default_rng(seed))
    stored = json.loads(json.dumps(params, sort_keys=True).replace(".0,", ",").replace(".0}", "}"))
    assert repr(space.restore(stored)) == repr(space.read(stored)) == repr(params)


def test_a_lists_numbers_are_floats_only_if_one_is_fractional():
    whole, fractional = ({"name": n, "type": "ordinal", "values": v} for n, v in [("a", [1.0, 2]), ("b", [1, 2.5])])
    assert repr(next(iter(space_of(whole, fractional)))) == "{'a': 1, 'b': 1.0}"


def test_an_inactive_parameter_is_neither_passed_nor_compared():
    space = space_of(*MIXED[4:])
    assert space.read({"solver": "adam", "momentum": 99}) == {"solver": "adam"}
    cube = Cube(space)
    assert cube.distances(cube.encode([{"solver": "adam"}]), cube.encode([{"solver": "sgd", "momentum": 1.0}])) == 0.5
    with pytest.raises(OutsideSpace, match="momentum is missing"):
        space.read({"solver": "sgd"})


@given(st.integers(0, 10**6))
def test_a_row_of_the_cube_is_the_configuration_that_it_decodes_to(seed):
    cube = Cube(space_of(*MIXED, {"name": "n", "type": "int", "min": 1, "max": 50, "log": True}))
    rows = cube.sample(5, np.random.default_rng(seed))
    np.testing.assert_allclose(cube.encode([cube.decode(row) for row in rows]), cube.active(rows), atol=1e-4)

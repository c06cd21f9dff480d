import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from evocontext.api.kernel_grammar import BASE_KERNELS, bases, parse_kernel, written
from evocontext.search.acquisition import confidence_bound, expected_improvement, probability_of_improvement
from evocontext.search.kernels import Pairs, TuningKernel, kernel_of
from evocontext.search.process import Observations, Process, averaged, most_likely

ORDERED = np.array([True, True, False])
KERNEL_TEXTS = st.recursive(
    st.sampled_from(BASE_KERNELS),
    lambda inner: st.tuples(inner, st.sampled_from("+*"), inner).map(lambda parts: f"({' '.join(parts)})"),
    max_leaves=6,
)


def rows(count, seed=0):
    rng = np.random.default_rng(seed)
    return np.column_stack([rng.random((count, 2)), rng.integers(3, size=count) / 2])


@given(KERNEL_TEXTS, st.integers(0, 1000))
def test_every_kernel_of_the_grammar_is_a_covariance(text, seed):
    expression, x = parse_kernel(text), rows(12, seed)
    assert sorted(bases(parse_kernel(written(expression)))) == sorted(bases(expression))
    assert written(parse_kernel(written(expression))) == written(expression)
    kernel = kernel_of(expression, 3)
    draws = np.random.default_rng(seed).normal(size=(1, kernel.size)).astype(np.float32)
    k = kernel(draws, Pairs(ORDERED, x, x)).reshape(12, 12).astype(float)
    assert np.linalg.eigvalsh(k).min() > -1e-5 * k.max()
    np.testing.assert_allclose(kernel(draws, Pairs(ORDERED, x, None))[0], k.diagonal(), rtol=1e-4)


@pytest.mark.parametrize("text", ["", "SE +", "SE - LIN", "2 * SE", "open('x')", "SE\0", "SE+" * 6 + "SE", "(" * 999])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"not a kernel|over the limit"):
        parse_kernel(text)


def test_the_posterior_and_the_evidence_are_the_textbook_ones():
    x, new = rows(9), rows(4, seed=1)
    seen = Observations(TuningKernel(3), ORDERED, x, np.sin(5 * x[:, 0]))
    draws = np.random.default_rng(0).normal(size=(1, seen.size))
    k, cross = seen.noisy_covariance(draws)[0], seen.covariance(draws, Pairs(ORDERED, x, new))[0]
    squares = seen.targets @ np.linalg.solve(k, seen.targets) + 2
    variance = seen.covariance(draws, Pairs(ORDERED, new, new))[0] - cross.T @ np.linalg.solve(k, cross)
    process = Process(seen, draws, np.ones(1))
    mean, deviation = process.predict(new)
    np.testing.assert_allclose(
        [mean[0], process.mean(new)], [cross.T @ np.linalg.solve(k, seen.targets)] * 2, atol=1e-4
    )
    np.testing.assert_allclose(deviation[0] ** 2, variance.diagonal() * squares / 9, rtol=1e-3)
    assert seen.log_evidence(draws)[0] == pytest.approx(-np.linalg.slogdet(k)[1] / 2 - 4.5 * np.log(squares))


def test_a_running_trial_takes_away_doubt_and_leaves_the_mean():
    x, running = rows(6), rows(1, seed=1)
    process = averaged(Observations(TuningKernel(3), ORDERED, x, x[:, 0]), np.random.default_rng(0))
    (mean, deviation), (believed, doubt) = process.predict(running), process.believing(running).predict(running)
    np.testing.assert_allclose(believed, mean, atol=1e-3)
    assert (doubt < deviation).all()


def test_the_evidence_prefers_the_kernel_that_suits_the_data():
    x = np.linspace(0, 1, 30)[:, None]
    observations = {
        name: Observations(kernel_of(name, 1), ORDERED[:1], x, np.sin(9 * x[:, 0])) for name in ("LIN", "SE")
    }
    evidence = {name: most_likely(seen, np.random.default_rng(0))[1] for name, seen in observations.items()}
    assert evidence["SE"] > evidence["LIN"] + 10


def test_the_acquisitions():
    mean, deviation, best = np.array(0.2), np.array(0.5), np.array(0.6)
    integral, _ = integrate.quad(lambda y: (y - best) * stats.norm.pdf(y, mean, deviation), best, 10)
    assert expected_improvement(mean, deviation, best) == pytest.approx(integral)
    assert probability_of_improvement(mean, deviation, best) == pytest.approx(stats.norm.sf(0.7, mean, deviation))
    assert confidence_bound(100)(mean, deviation, best) < confidence_bound(5)(mean, deviation, best)

import numba
import numpy as np
import pytest

from firth_trainer.negative_sampling import REUSE_GAP, REUSES, Workspace, draw_negatives, step
from firth_trainer.sampling import noise_table
from firth_trainer.simd import padded_zeros
from firth_trainer.skipgram.kernel import learn, learn_windows
from firth_trainer.windows import Plan, Span
from tests.samples import finite_differences


@numba.njit
def one_step(inputs, count, outputs, rate, work):
    return step(inputs, count, outputs, 0, rate, work)


def loss_of(v, u, rows, targets):
    scores = v[rows] @ u[targets].T
    return np.logaddexp(0, -scores[:, 0]).sum() + np.logaddexp(0, scores[:, 1:]).sum()


def gradient_of(v, u, rows, targets):
    slopes = 1 / (1 + np.exp(-v[rows] @ u[targets].T))
    slopes[:, 0] -= 1
    dv, du = np.zeros_like(v), np.zeros_like(u)
    np.add.at(dv, rows, slopes @ u[targets])
    np.add.at(du, targets, slopes.T @ v[rows])
    return dv, du


@pytest.mark.parametrize("scale", [0.3, 4])
@pytest.mark.parametrize("rows", [[3], [0, 1, 2, 4], [1, 5, 1, 1, 2]])
@pytest.mark.parametrize(
    ("dim", "negatives"), [(1, 1), (8, 5), (13, 5), (64, 2), (100, 5), (37, 12)]
)
def test_one_step_is_the_gradient_of_the_loss(dim, negatives, rows, scale):
    rng = np.random.default_rng(dim)
    inputs, outputs = padded_zeros(7, dim), padded_zeros(7, dim)
    inputs[:, :dim], outputs[:, :dim] = rng.normal(0, scale / dim**0.25, (2, 7, dim))
    v, u = inputs[:, :dim].astype(np.float64), outputs[:, :dim].astype(np.float64)
    targets = rng.integers(7, size=negatives + 1)  # Some are drawn twice.
    work = Workspace.of(negatives, dim)
    work.rows[: len(rows)], work.targets[0, : len(targets)] = rows, targets

    # A row that is moved twice errs by the square of the rate.
    repeats = len({*rows}) < len(rows) or len(work.each_group) > 1
    rate, tolerance = (2e-4, 0.01 * scale) if repeats else (0.5, 1e-4)
    loss = one_step(inputs, len(rows), outputs, rate, work)

    assert loss == pytest.approx(loss_of(v, u, rows, targets), rel=1e-5, abs=1e-5)
    for after, before, gradient in zip(
        (inputs, outputs), (v, u), gradient_of(v, u, rows, targets), strict=True
    ):
        assert (before - after[:, :dim]) / rate == pytest.approx(gradient, abs=tolerance)
        numeric = finite_differences(lambda: loss_of(v, u, rows, targets), before)
        assert numeric == pytest.approx(gradient, abs=1e-5)
        assert not after[:, dim:].any()


@numba.njit
def one_span(ids, span, inputs, outputs, rate, work):
    return learn_windows(ids, span, 0, inputs, outputs, rate, work, None)


@pytest.mark.parametrize(("first", "last", "reach"), [(2, 5, 2), (0, 3, 1), (4, 6, 5), (6, 7, 3)])
@pytest.mark.parametrize(
    ("dim", "ids", "negatives", "rate", "tolerance"),
    [
        (16, [0, 1, 2, 6, 3, 4, 5], [6, 2, 6], 0.5, 1e-4),
        (21, [0, 1, 2, 1, 3, 4, 5], [6, 2, 6, 0, 5], 2e-4, 0.01),  # Some rows move twice.
    ],
)
def test_a_step_of_three_windows_is_the_sum_of_their_gradients(
    dim, ids, negatives, rate, tolerance, first, last, reach
):
    inputs, outputs = padded_zeros(7, dim), padded_zeros(7, dim)
    inputs[:, :dim], outputs[:, :dim] = np.random.default_rng(0).normal(0, 0.5, (2, 7, dim))
    v, u = inputs[:, :dim].astype(np.float64), outputs[:, :dim].astype(np.float64)
    ids, work = np.array(ids, np.int32), Workspace.of(len(negatives), dim, centres=3)
    work.targets[0, : last - first], work.targets[0, 3:] = ids[first:last], negatives
    windows = [
        ([ids[i] for i in range(7) if 0 < abs(i - centre) <= reach], [ids[centre], *negatives])
        for centre in range(first, last)
    ]

    def loss():
        return sum(loss_of(v, u, *window) for window in windows)

    span = Span(max(first - reach, 0), first, last, min(last + reach, 7), reach)
    pairs = sum(len(rows) for rows, _ in windows)
    outcome = one_span(ids, span, inputs, outputs, rate, work)
    assert outcome == (pytest.approx(loss(), rel=1e-5), pairs)
    for after, before in ((inputs, v), (outputs, u)):
        slopes = (before - after[:, :dim]) / rate
        assert slopes == pytest.approx(finite_differences(loss, before), abs=tolerance)


def test_negatives_follow_the_noise_and_each_serves_a_few_laps():
    counts, work, drawn = np.arange(1, 1001), Workspace.of(5, 8), []
    noise, draw = noise_table(counts, 1), numba.njit(lambda *given: draw_negatives(*given))
    for turn in range(2000 * REUSE_GAP):
        draw(noise, 1, turn, work)
        drawn.append(work.targets[turn % REUSE_GAP, 1:].copy())
    laps = np.reshape(drawn, (2000, -1))
    assert (laps[1:] != laps[:-1]).mean(axis=0) == pytest.approx(1 / REUSES, abs=0.01)
    shares = np.bincount(laps.ravel() // 100) / laps.size
    assert shares == pytest.approx(counts.reshape(10, -1).sum(axis=1) / counts.sum(), abs=0.005)


def count_pairs(ids, window):
    vectors = padded_zeros(2, 8), padded_zeros(2, 8)
    noise = np.zeros((1, 3), np.uint32)
    loss, pairs = learn(
        np.array(ids, "i"),
        *vectors,
        Plan(vectors[0], noise, window, True, 0.1, 1),
        Workspace.of(5, 8, centres=3),
        None,
    )
    assert loss == pytest.approx(pairs * 6 * np.log(2), rel=1e-5)
    return pairs


def test_a_window_never_crosses_a_line():
    assert count_pairs([-1, 0, 1, -1, -1, 0, -1, 1, 0], window=5) == 4
    assert count_pairs([0] * 40, window=10**9) == 40 * 39
    assert count_pairs([], window=5) == 0


def test_the_window_shrinks_uniformly_and_a_long_loss_keeps_its_precision():
    assert count_pairs([0] * 3_000_000, window=5) == pytest.approx(3_000_000 * 6, rel=0.002)

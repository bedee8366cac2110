"""The screen loses no edge, on pairs that are built to sit at the threshold.

A family gives a pair of genes for each mixing share t, from unrelated at 0 to alike at 1.
Bisection on t then finds a pair just above the threshold, and one just below.
"""

import json

import numpy as np
import pytest
from promises import assert_right_and_exact
from scoring import Matrix, similarity

import oracle
from machine import report_beside

PAIRS = 12
TOP_LEVEL = 63  # kincc-spec(7): a gene is rounded to whole levels up to this


def normal(x, noise, t):
    return x, t * x + (1 - t) * noise


def skewed(x, noise, t):
    return tuple(np.exp(1.5 * gene) for gene in normal(x, noise, t))


def tied(x, noise, t):
    x, y = normal(x, noise, t)
    return np.round(x), np.maximum(y, 0)


def spiked(x, noise, t):
    """One value sets the step, so the others fall on a few levels."""
    x, y = normal(x.copy(), noise, t)
    x[:, 0], y[:, 0] = 40, 40 * t[:, 0]
    return x, y


def rounded_apart(x, noise, t):
    """Rounding takes nearly half a level from every value, in the way that lowers r most."""
    half = x.shape[1] // 2
    x, y = (np.round(60 * np.tanh(4 * gene[:, :half])) for gene in normal(x, noise, t))
    r = (x * y).sum(axis=1, keepdims=True) / (x * x).sum(axis=1, keepdims=True)
    x, y = x + 0.49 * np.sign(y - r * x), y + 0.49 * np.sign(x - r * y)
    x[:, 0], y[:, 0] = TOP_LEVEL, TOP_LEVEL
    return np.hstack([x, -x]), np.hstack([y, -y])


def gaps(x, noise, t):
    x, y = normal(x.copy(), noise, t)
    x[:, 0::20], y[:, 1::20] = np.nan, np.nan
    return x, y


def gaps_at_one_end(x, noise, t):
    """What one gene lacks is the other's extremes, so means, lengths and ranks all move."""
    x, y = normal(x.copy(), noise, t)
    y[x > 0.7] = np.nan
    x[noise < -1] = np.nan
    return x, y


def gaps_in_the_middle(x, noise, t):
    x, y = normal(x, noise, t)
    y[(x > -0.2) & (x < 1)] = np.nan
    return x, y


def hidden_spike(x, noise, t):
    """The value that sets each gene's step is missing in the other."""
    x, y = normal(x.copy(), noise, t)
    x[:, 0], y[:, 0] = 60, np.nan
    x[:, 1], y[:, 1] = np.nan, -500
    return x, y


def outliers(x, noise, t):
    """Each gene's outliers fall on ordinary values of the other."""
    x, y = normal(x.copy(), noise, t)
    x[:, 0::25] *= 3
    y[:, 1::25] *= 3
    return x, y


def let_in_by_gaps(x, noise, t):
    """Both genes' extremes coincide, and pass the fences only because the partner's gaps, all in
    the middle, spread the quartiles. The rest is uniform, and so far inside the fences."""
    samples = x.shape[1]
    x, y = (np.argsort(np.argsort(gene)) / samples - 0.5 for gene in normal(x, noise - 0.3 * x, t))
    middle_x, middle_y = (np.argsort(np.abs(gene))[:, : samples // 20] for gene in (x, y))
    x[:, : samples // 50] = y[:, : samples // 50] = 1.03
    x[:, -(samples // 50) :] = y[:, -(samples // 50) :] = -1.03
    np.put_along_axis(x, middle_y, np.nan, axis=1)
    np.put_along_axis(y, middle_x, np.nan, axis=1)
    return x, y


def straddle(family, samples, threshold, method, preout):
    """Rows of pairs just above the threshold, then of pairs just below; and how far above."""
    base, noise = np.random.default_rng(9).normal(size=(2, PAIRS, samples))

    def pair_at(t):
        return np.array(family(base, noise, t), np.float32)

    def excess(t):
        x, y = pair_at(t)
        members = oracle.sample_codes(x, y, preout) == oracle.MEMBER
        return oracle.correlation(x, y, members, method)[:, None] - threshold

    low, high = np.zeros((PAIRS, 1)), np.ones((PAIRS, 1))
    for _ in range(24):
        middle = (low + high) / 2
        above = excess(middle) >= 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    x, y = pair_at(high)
    y[::2] *= -1
    return np.vstack([x, y, pair_at(low)[1]]), excess(high)


def screened_out(network):
    workers = json.loads(report_beside(network).read_text())["workers"]
    return sum(worker["screened_out"] for worker in workers)


FAMILIES = [
    *(normal, skewed, tied, spiked, rounded_apart),
    *(gaps, gaps_at_one_end, gaps_in_the_middle, hidden_spike, outliers, let_in_by_gaps),
]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("preout", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_no_edge_at_the_threshold_is_screened_out(tmp_path, family, preout, method):
    ruled_out = 0
    for samples, threshold in ((64, 0.75), (200, 0.2), (480, 0.6)):
        values, excess = straddle(family, samples, threshold, method, preout)
        assert np.sum((excess >= 0) & (excess < 0.02)) >= 3, "the data miss the threshold"
        matrix = Matrix(tmp_path, values)
        options = {"corrmethod": method, "preout": preout, "mincorr": threshold, "minsamp": 10}
        assert_right_and_exact(matrix, **options)
        ruled_out += screened_out(matrix.network)
        unscreened = similarity(matrix.path, tmp_path / "all.h5", **options, no_screen=None)
        assert unscreened.read_bytes() == matrix.network.read_bytes()
        assert screened_out(unscreened) == 0
    # A hidden spike leaves too few levels, and many gaps move the fences and ranks too far.
    few_gaps = family in (gaps, let_in_by_gaps) and method == "pearson"
    if family is not hidden_spike and (few_gaps or not (preout and np.isnan(values).any())):
        assert ruled_out > 0

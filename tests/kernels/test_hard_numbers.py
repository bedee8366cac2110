"""Promises 2 to 4 on numbers that defeat plain float32 arithmetic."""

import numpy as np
import pytest
from promises import assert_promises, assert_right_and_exact, expected_without_mixtures
from scoring import EIGHT, Matrix, extract, similarity

import oracle

METHODS = ["pearson", "spearman"]


def related(random, genes, samples):
    """Genes that share a factor, every other one with a second mode, every third with gaps."""
    values = random.normal(size=(genes, 1)) * random.normal(size=samples)
    values += 0.7 * random.normal(size=(genes, samples))
    values[::2] += 7 * (random.random(samples) < 0.45)
    values[::3][random.random(values[::3].shape) < 0.05] = np.nan
    return values


def offsets(random, base):
    return base + np.resize([1e3, -1e4, 1e5, 1e6, -1e7, 0, 16777216], (len(base), 1))


def large_scales(random, base):
    return base * np.resize([1e10, 1e19, 1e20, 1e30, 1e37, 1], (len(base), 1))


def small_scales(random, base):
    return base * np.resize([1e-10, 1e-19, 1e-23, 1e-30, 1e-37, 1e-41, 1e-44, 1], (len(base), 1))


def whole_range(random, base):
    """Differences overflow float32 in some genes; in the others, values span its exponents."""
    values = 3.4e38 * np.tanh(base - np.nanmean(base, axis=1, keepdims=True))
    values[::2] = 10 ** np.clip(8 * base[::2] - 25, -44, 38)
    return values


def wild_outliers(random, base):
    wild = np.resize([1e4, -1e8, 1e20, 3e38, -3e38], len(base))
    base[np.arange(len(base)), random.integers(4, size=len(base))] = wild
    base[::4] *= np.where(np.abs(base[::4]) < 1e3, 1e-25, 1)
    base[1::4, :2] = np.nan
    return base


def far_modes(random, base):
    """Tight clusters, far from the gene's mean."""
    modes = np.arange(base.shape[1]) % 2
    return base + np.resize([1e2, 1e4, -1e6], (len(base), 1)) * modes


def collinear(random, base):
    """Exactly so in whole numbers, and to within rounding in the rest."""
    slopes = np.resize([1, -1, 2, -3, 0.1, 1e-3, -7e5], (len(base), 1))
    values = slopes * np.round(16 * base[0]) + random.integers(100, size=(len(base), 1))
    values[-4:] = slopes[-4:] * base[1]
    return values


def dead_genes(random, base):
    """Constant, empty, or one of those but for a few samples or a mode."""
    samples = base.shape[1]
    base[:3] = [[0], [0.1], [-3e38]]
    base[3], base[4], base[5, 1:], base[6, 15:] = np.nan, -np.inf, np.nan, np.inf
    base[7, 1:] = 0.3
    base[8, : samples // 2] = 50
    base[9] = np.where(random.random(samples) < 0.5, 0.0, -0.0)
    base[10] = np.where(base[11] > 0, 1, np.nextafter(np.float32(1), np.float32(2)))
    return base


def ties(random, base):
    base[0::4] = np.round(base[0::4])
    base[1::4] = base[1::4] > 0
    base[2::4] = np.maximum(base[2::4] - 7, 0)
    base[3::4] = np.round(base[3::4] / 2) * 0.1
    return base


HARD = [
    *(offsets, large_scales, small_scales, whole_range, wild_outliers),
    *(far_modes, collinear, dead_genes, ties),
]


def hard_matrix(folder, family, genes=20, samples=70):
    random = np.random.default_rng(3)
    return Matrix(folder, family(random, related(random, genes, samples)))


@pytest.mark.parametrize("configuration", EIGHT)
@pytest.mark.parametrize("family", HARD)
def test_hard_numbers(tmp_path, family, configuration):
    matrix = hard_matrix(tmp_path, family)
    assert len(assert_promises(matrix, **EIGHT[configuration], minsamp=15, mincorr=0.2)) > 5


@pytest.mark.parametrize("family", HARD)
def test_hard_numbers_with_the_kinc_model(tmp_path, family):
    options = {"clusmethod": "gmm", "gmm_model": "kinc", "minsamp": 15, "mincorr": 0.2}
    assert len(assert_promises(hard_matrix(tmp_path, family), **options)) > 0


@pytest.mark.heavy
@pytest.mark.parametrize("configuration", EIGHT)
def test_zero_heavy_log_counts_at_20000_samples(tmp_path, configuration):
    random = np.random.default_rng(4)
    rates = np.exp(random.normal(size=20_000) + random.normal(0, 1, (6, 1)))
    values = np.log2(1 + random.poisson(rates)) + np.c_[[0, 0, 0, 0, 1000, 0.1]]
    edges = assert_promises(Matrix(tmp_path, values), **EIGHT[configuration], mincorr=0.05)
    assert len(edges) > 0


@pytest.mark.parametrize("method", METHODS)
def test_collinear_genes_all_reach_a_threshold_of_one(tmp_path, method):
    line = np.random.default_rng(5).integers(-500, 500, 60)
    values = [slope * line + 1000 * abs(slope) for slope in range(-15, 16) if slope]
    edges = assert_right_and_exact(Matrix(tmp_path, values), corrmethod=method, mincorr=1)
    assert len(edges) == 30 * 29 // 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("agreeing, r", [(30, 0.5), (32, 0.6), (36, 0.8), (20, 0)])
def test_r_exactly_on_both_bounds(tmp_path, method, agreeing, r):
    """Two balanced genes with two values each, that agree in so many of 40 samples."""
    x = np.arange(40) % 2
    y = np.where(np.arange(40) < agreeing, x, 1 - x)
    matrix = Matrix(tmp_path, [0.1 * x + 1000, 3.3 * y - 7, -1e-20 * y])
    assert matrix.score(corrmethod=method, mincorr=r, maxcorr=r).pairs == [(1, 0), (2, 0)]


@pytest.mark.parametrize("configuration", EIGHT)
def test_a_bound_is_decided_by_the_exact_r(tmp_path, configuration):
    """A bound is put a hair to either side of one edge, far closer than float32 can tell."""
    matrix, options = hard_matrix(tmp_path, offsets, genes=7), EIGHT[configuration]
    every_edge = matrix.score(**options, mincorr=0)
    unfiltered = matrix.network.rename(tmp_path / "unfiltered.h5")
    x, y = matrix.values[every_edge.source], matrix.values[every_edge.target]
    sizes = np.abs(oracle.correlation(x, y, every_edge.members, options["corrmethod"]))
    middle = np.sort(sizes)[len(sizes) // 2]
    for bound, sign in (("mincorr", 1), ("maxcorr", -1)):
        counts = []
        for beyond in (0.8e-12, 1.2e-12):
            bounds = {"mincorr": 0, "maxcorr": 1, bound: middle + sign * beyond}
            rows = extract(similarity(matrix.path, matrix.network, **options, **bounds))
            assert len(rows) == oracle.within(sizes, **bounds).sum()
            assert extract(unfiltered, **bounds) == rows
            counts.append(len(rows))
        assert counts[0] > counts[1]


@pytest.mark.parametrize("method", METHODS)
def test_expression_limits_are_inclusive_and_come_before_outliers(tmp_path, method):
    matrix = hard_matrix(tmp_path, ties)
    edges = assert_promises(matrix, corrmethod=method, minexpr=-1, maxexpr=7, minsamp=5, mincorr=0)
    assert set(edges.codes.flat) == {1, 6, 7, 9}


def test_minsamp_counts_the_samples_left(tmp_path):
    matrix = hard_matrix(tmp_path, wild_outliers)
    sizes = expected_without_mixtures(matrix.values, mincorr=0).members.sum(axis=1)
    least = int(np.median(sizes))
    edges = assert_right_and_exact(matrix, minsamp=least, mincorr=0)
    assert sizes.min() < edges.members.sum(axis=1).min() == least

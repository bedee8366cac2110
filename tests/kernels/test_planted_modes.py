"""The default mixture finds the number of modes that was planted."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scoring import Matrix, read_columns, similarity

SAMPLES, PAIRS = 60, 100
LEAST_RIGHT = 0.92
SEPARATION = 6  # standard deviations between the nearest two centres


def mode(random, size, r, centre=(0, 0)):
    return random.multivariate_normal(centre, [[1, r], [r, 1]], size)


def separated(random, count):
    centres = random.uniform(0, 3 * SEPARATION, (count, 2))
    if count > 1 and pdist(centres).min() < SEPARATION:
        return separated(random, count)
    return [mode(random, SAMPLES // count, random.uniform(-0.8, 0.8), at) for at in centres]


def parallel(random, count):
    shift = random.permutation([2, 0])
    return [mode(random, SAMPLES // count, 0.95, at) for at in ((0, 0), shift)]


def crossing(random, count):
    return [mode(random, SAMPLES // count, r) for r in (0.95, -0.95)]


def chosen_counts(folder, values, **options):
    """The K of genes 0 and 1, of 2 and 3, and so on."""
    matrix = Matrix(folder, values)
    similarity(matrix.path, matrix.network, clusmethod="gmm", minsamp=3, mincorr=0, **options)
    source, target, count = read_columns(matrix.network, "source", "target", "clusters")
    planted = (source == target + 1) & (target % 2 == 0)
    counts = np.zeros(len(values) // 2, int)
    counts[target[planted] // 2] = count[planted]
    return counts


def plant(random, family, count, pairs=PAIRS):
    return np.vstack([random.permutation(np.vstack(family(random, count))).T for _ in range(pairs)])


@pytest.mark.heavy
@pytest.mark.parametrize("preout", [False, True])
@pytest.mark.parametrize(
    "family, counts", [(separated, [1, 2, 3, 4]), (parallel, [2, 2]), (crossing, [2, 2])]
)
def test_the_planted_number_of_modes_is_found(tmp_path, family, counts, preout):
    random = np.random.default_rng(6)
    right = [
        np.mean(chosen_counts(tmp_path, plant(random, family, count), preout=preout) == count)
        for count in counts
    ]
    print(f"{family.__name__}, K = {counts}: {right}")
    assert np.mean(right) >= LEAST_RIGHT


def test_units_and_a_wild_outlier_do_not_hide_the_modes(tmp_path):
    values = plant(np.random.default_rng(7), crossing, 2, pairs=30)
    values[:, 0] = 1e9
    scales = np.resize([2.0**-70, 1, 2.0**60], (len(values), 1))
    plain = chosen_counts(tmp_path, values)
    assert np.mean(plain == 2) > 0.8
    np.testing.assert_array_equal(chosen_counts(tmp_path, values * scales), plain)


def test_the_criteria_and_the_limits_on_k_are_obeyed(tmp_path):
    values = plant(np.random.default_rng(8), separated, 3, pairs=20)
    aic, bic, icl = (chosen_counts(tmp_path, values, crit=name) for name in ("AIC", "BIC", "ICL"))
    assert aic.sum() > bic.sum() >= icl.sum()
    assert (aic >= bic).all()
    assert chosen_counts(tmp_path, values, maxclus=2).max() == 2
    assert chosen_counts(tmp_path, values, minclus=4).min() == 4


@pytest.mark.parametrize("family, count", [(separated, 3), (separated, 4), (crossing, 2)])
def test_the_quick_search_finds_them_as_often(tmp_path, family, count):
    values = plant(np.random.default_rng(7), family, count, pairs=40)
    full, quick = (chosen_counts(tmp_path, values, gmm_search=way) for way in ("all", "quick"))
    assert np.sum(quick == count) >= np.sum(full == count) > 30

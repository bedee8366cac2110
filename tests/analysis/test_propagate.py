"""propagate, against SciPy's Laplacian and a direct solve."""

import io
import re

import h5py
import numpy as np
import pandas as pd
import pytest
from conditions import benjamini_hochberg
from networks import score
from scipy.linalg import solve
from scipy.sparse.csgraph import connected_components, laplacian

from support import kincc, require, write_matrix

GENES, SAMPLES = 230, 90
SEEDS = [0, 3, 70, 71, 130, 201, 229]


def expression():
    """Three modules, of which one has two modes; a long chain; and genes with no edge."""
    random = np.random.default_rng(5)
    values = random.normal(size=(GENES, SAMPLES))
    for first in 0, 40, 80:
        values[first : first + 40] += 2.5 * random.normal(size=SAMPLES)
    values[:40, ::2] += 30
    for gene in range(121, 210):
        values[gene] = 0.85 * values[gene - 1] + 0.53 * values[gene]
    return values


def build(folder, order):
    names = [f"g{gene:03}" for gene in order]
    matrix = write_matrix(folder / "matrix.tsv", expression()[order], names)
    flags = "--clusmethod", "gmm", "--maxclus", 2, "--mincorr", 0.75, "--backend", "cpu"
    kincc("similarity", "--input", matrix, "--output", folder / "net.h5", *flags)
    (folder / "seeds.txt").write_text("".join(f"g{gene:03}\n" for gene in SEEDS))
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build(tmp_path_factory.mktemp("propagate"), np.arange(GENES))


def propagate(folder, *flags, output="-", **options):
    files = "--input", folder / "net.h5", "--seeds", folder / "seeds.txt", "--output", output
    return kincc("propagate", *files, *flags, **options)


def table_of(done):
    return pd.read_csv(io.StringIO(done.stdout), sep="\t", float_precision="round_trip")


def weights_of(folder):
    weights = np.zeros((GENES, GENES))
    with h5py.File(folder / "net.h5") as file:
        pairs = file["edges/source"][:], file["edges/target"][:]
        np.maximum.at(weights, pairs, np.abs(file["edges/r"][:]))
    assert np.count_nonzero(weights) < len(pairs[0])  # some pairs have two edges
    return weights + weights.T


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("spread", [0, 0.01, 1, 1000, 1e6, 1e9, 1e15])
def test_scores_solve_the_system(folder, spread, normalised):
    done = propagate(folder, "--lambda", spread, *["--normalised"] * normalised)
    scores = table_of(done).sort_values("gene").score.to_numpy()
    weights = weights_of(folder)
    matrix = np.eye(GENES) + spread * laplacian(weights, normed=normalised)
    seeds = np.isin(np.arange(GENES), SEEDS).astype(float)
    if spread <= 1000:
        np.testing.assert_allclose(scores, solve(matrix, seeds), rtol=0, atol=1e-8)
    size = np.linalg.norm(matrix, 2) * np.linalg.norm(scores) + np.linalg.norm(seeds)
    residual = np.linalg.norm(seeds - matrix @ scores)
    assert residual <= 1e-14 * size
    reported = float(re.search(r"true residual (\S+),", done.stderr)[1])
    assert abs(reported - residual) <= 0.01 * residual + 5e-16 * size

    _, component = connected_components(weights)
    unseeded = ~np.isin(component, component[SEEDS])
    assert unseeded.sum() > 40
    assert not scores[unseeded].any()


def test_a_large_lambda_still_orders_the_genes(folder):
    """As lambda grows, x tends to each component's mean plus pinv(L) s / lambda."""
    scores = table_of(propagate(folder, "--lambda", 1e9)).sort_values("gene").score.to_numpy()
    weights = weights_of(folder)
    _, component = connected_components(weights)
    seeds = np.isin(np.arange(GENES), SEEDS).astype(float)
    means = (np.bincount(component, seeds) / np.bincount(component))[component]
    expected = np.linalg.pinv(laplacian(weights), rcond=1e-10) @ seeds
    np.testing.assert_allclose((scores - means) * 1e9, expected, rtol=1e-4, atol=1e-4)


def test_the_table_is_ranked_and_marks_seeds_and_degrees(folder):
    table = table_of(propagate(folder))
    assert list(table["rank"]) == list(table.score.rank(method="min", ascending=False))
    assert table.equals(table.sort_values(["rank", "gene"]))
    by_gene = table.sort_values("gene")
    assert list(np.flatnonzero(by_gene.seed)) == SEEDS
    assert list(by_gene.degree) == list(np.count_nonzero(weights_of(folder), axis=0))


@pytest.mark.parametrize("backend", ["cpu", "opencl", "cuda"])
def test_every_back_end_gives_the_same_bytes(folder, backend):
    require(backend)
    for flags in ("--lambda", 1), ("--lambda", 1e9), ("--normalised",):
        expected = propagate(folder, *flags, "--backend", "serial").stdout
        assert propagate(folder, *flags, "--backend", backend).stdout == expected


def test_the_order_of_genes_changes_no_byte(folder, tmp_path):
    shuffled = build(tmp_path, np.random.default_rng(1).permutation(GENES))
    assert propagate(shuffled).stdout == propagate(folder).stdout


def test_a_solve_that_does_not_converge_is_an_error_and_keeps_the_old_table(folder, tmp_path):
    old = tmp_path / "table.tsv"
    old.write_text("old")
    done = propagate(folder, "--max-iterations", 3, output=old, status=1)
    assert "did not converge in 3 iterations" in done.stderr
    assert old.read_text() == "old"


def test_p_values_are_those_of_random_seeds_of_like_degree(folder):
    """A model with dense solves, ten times the draws, and the manual's bins."""
    found = table_of(propagate(folder, "--draws", 1000)).sort_values("gene", ignore_index=True)
    spread = np.linalg.inv(np.eye(GENES) + laplacian(weights_of(folder)))
    linked, random = found[found.degree > 0].degree.sort_values(), np.random.default_rng(0)

    def bins(most):
        least, start = max(20, -(-len(linked) // most)), 0
        while start < len(linked):
            end = linked.searchsorted(linked.iloc[min(start + least, len(linked)) - 1], "right")
            end = len(linked) if len(linked) - end < least // 2 else end
            yield linked.index[start:end].to_numpy()
            start = end

    seeds = np.zeros((GENES, 10000), bool)
    for genes in bins(50):
        seeds[genes] = random.permuted(
            np.tile(found.seed[genes].to_numpy()[:, None], 10000), axis=0
        )
    scores, expected = spread @ seeds, np.full(GENES, np.nan)
    for genes in bins(10):
        pool = np.sort(scores[genes][~seeds[genes]])
        expected[genes] = 1 - pool.searchsorted(found.score[genes] - 1e-12) / len(pool)
    expected[SEEDS] = np.nan
    is_clear = found.score > 1e-5  # of the draws' rounding
    np.testing.assert_allclose(found.p_value[is_clear], expected[is_clear], atol=0.03)
    assert found.p_value[~is_clear].min() > 0.2
    np.testing.assert_allclose(found.q_value, benjamini_hochberg(found.p_value), rtol=1e-6)


def test_a_module_of_seeds_has_significant_candidates_and_random_seeds_have_none(tmp_path):
    random = np.random.default_rng(1)
    values = np.repeat(random.normal(size=(30, 60)), 12, axis=0) + 0.5 * random.normal(
        size=(360, 60)
    )
    score(values, tmp_path / "net.h5", "--mincorr", 0.4)

    def significant(seeds):
        (tmp_path / "seeds.txt").write_text("".join(f"g{gene:05}\n" for gene in seeds))
        return [
            int(gene[1:]) for gene in table_of(propagate(tmp_path)).query("q_value <= 0.05").gene
        ]

    assert set(range(6, 12)) <= set(significant(range(6))) and len(significant(range(6))) < 12
    assert sum(bool(significant(random.choice(360, 6))) for _ in range(10)) <= 2


def test_unknown_seeds_are_named_and_names_stay_text(tmp_path):
    matrix = write_matrix(tmp_path / "m.tsv", expression()[[215, 216]], ["=SUM(A1)", "b"])
    kincc("similarity", "--input", matrix, "--output", tmp_path / "net.h5")
    (tmp_path / "seeds.txt").write_text("=SUM(A1)\nstranger\n")
    done = propagate(tmp_path)
    assert "stranger" in done.stderr
    assert "have no edge" in done.stderr
    assert done.stdout.splitlines()[1:] == [
        "'=SUM(A1)\t1\t1\ttrue\t0\tNA\tNA",
        "b\t0\t2\tfalse\t0\tNA\tNA",
    ]
    (tmp_path / "seeds.txt").write_text("stranger\n")
    propagate(tmp_path, status=1)

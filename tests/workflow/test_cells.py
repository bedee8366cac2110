"""Single cells: pools, depth, donors, and what AnnData files hold."""

import hashlib

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
from cells import as_anndata, count_edges, simulate
from reading import refusal

from support import kincc, shared


def network(data, folder, *flags):
    if isinstance(data, anndata.AnnData):
        data.write(folder / "cells.h5ad")
        data = folder / "cells.h5ad"
    flags = ["--output", folder / "out", "--threads", 1, "--backend", "cpu", *flags]
    return kincc("network", "--input", data, *flags).stderr


def prepare(data, folder, *flags, **options):
    data.write(folder / "cells.h5ad")
    kincc(
        "prepare",
        "--input",
        folder / "cells.h5ad",
        "--output",
        folder / "p.h5ad",
        *flags,
        **options,
    )
    return anndata.read_h5ad(folder / "p.h5ad")


def table(folder, name, **options):
    return pd.read_csv(folder / "out" / name, sep="\t", **options)


def logs_of(counts):
    return np.log1p(1e4 * counts / counts.sum(1, keepdims=True))


@pytest.mark.parametrize(
    ("cells", "genes", "flags"),
    [(2000, 400, []), (2000, 400, ["--pool", "none"]), (50000, 80, [])],
)
def test_neither_depth_nor_pooling_makes_edges(tmp_path, cells, genes, flags):
    dispersions = np.random.default_rng(2).lognormal(-1.6, 1.2, genes)
    counts = simulate(cells, genes, dispersion=dispersions)
    network(as_anndata(counts), tmp_path, "--no-modules", *flags)
    assert count_edges(tmp_path / "out")[1] <= 10


def test_nor_does_depth_where_the_counts_are_lost(tmp_path):
    values = simulate(6000, 300) * np.random.default_rng(2).lognormal(0, 0.6, 300)
    data, flags = as_anndata(logs_of(values)), ["--no-modules"]
    network(data, tmp_path, *flags, "--pool", 10, "--prepare", "none")
    assert count_edges(tmp_path / "out")[1] > 500
    assert "No counts can be had" in network(data, tmp_path, *flags)
    assert count_edges(tmp_path / "out")[1] <= 10


def test_a_batch_leaves_no_edges_among_zeros(tmp_path):
    lots, random = np.arange(3000) % 3, np.random.default_rng(2)
    counts = simulate(3000, 200, shift=random.lognormal(0, 0.7, (3, 200))[lots])
    data = as_anndata(counts, lot=pd.Categorical(lots), noise=random.random(3000))
    flags = ["--no-modules", "--groups", "none", "--pool", "none"]
    network(data, tmp_path, *flags)
    assert count_edges(tmp_path / "out")[1] > 500
    network(data, tmp_path, *flags, "--covariates", "lot,noise")
    assert count_edges(tmp_path / "out")[1] <= 10


def test_planted_programs_are_found_and_scored_in_each_cell(tmp_path):
    counts = simulate(6000, 400, programs=6)
    network(as_anndata(counts), tmp_path)
    true, edges = count_edges(tmp_path / "out", 6)
    assert true >= 0.9 * 6 * 190
    assert true >= 0.9 * edges
    scores = table(tmp_path, "modules/cell_eigengenes.tsv", index_col="cell")
    scores = scores.loc[[f"c{i}" for i in range(6000)]]
    modules = table(tmp_path, "modules/membership.tsv", index_col="gene").module
    of_pools = (
        table(tmp_path, "modules/eigengenes.tsv").pivot(index="sample", columns="module").eigengene
    )
    for first in range(0, 120, 20):
        module = int(modules[f"g{first}"])
        own = scores[f"module_{module}"]
        assert np.corrcoef(own, logs_of(counts)[:, first : first + 20].mean(1))[0, 1] > 0.9
        assert own.groupby(scores.pool).mean().corr(of_pools[module]) > 0.9


def test_pools_are_sums_of_disjoint_cells_with_their_shared_labels(tmp_path):
    random = np.random.default_rng(3)
    kinds, lots, ages = np.arange(1200) % 6, random.integers(0, 3, 1200), random.random(1200)
    counts = simulate(1200, 200, shift=random.lognormal(0, 1, (6, 200))[kinds])
    counts[7] = 0
    labels = {
        "kind": np.array(list("abcdef"))[kinds],
        "lot": lots,
        "coin": random.choice(["h", "t"], 1200),
    }
    data = as_anndata(counts, age=ages, **labels)
    flags = ["--pool", 10, "--pool-within", "lot"]
    pools = prepare(data, tmp_path, *flags)
    network(data, tmp_path, *flags, "--no-modules", "--groups", "none")
    pool_of = table(tmp_path, "pools.tsv", index_col="sample").pool
    assert sorted(pool_of.index) == sorted(set(data.obs_names) - {"c7"})
    assert "all but empty" in table(tmp_path, "left_out.tsv", index_col="name").reason["c7"]
    np.testing.assert_array_equal(pools.X, data.to_df().groupby(pool_of).sum())
    cells = data.obs.groupby(pool_of)
    assert (cells.lot.nunique() == 1).all()
    assert cells.size().between(10, 19).all()
    np.testing.assert_array_equal(pools.obs.pooled_cells, cells.size())
    np.testing.assert_allclose(pools.obs.age, cells.age.mean(), rtol=1e-6)
    for name in ("kind", "coin"):
        shares = pd.crosstab(pool_of, data.obs[name], normalize="index")
        expected = shares.idxmax(axis=1).where(shares.max(axis=1) >= 0.9)
        assert list(pools.obs[name].astype(object).fillna("")) == list(
            expected.astype(object).fillna("")
        )
    assert pools.obs.kind.notna().mean() > 0.9


def test_the_bytes_are_pinned_for_any_order_threads_and_maths_library(tmp_path):
    cells, genes = np.ogrid[:1100, :1000]
    noise = (cells * 7919 + genes * 104729) ** 2 % 1000003 % 97
    data = as_anndata(np.float32(noise < 4 + 30 * (genes % 40 == cells % 5)) * (1 + noise % 3))
    random, digests = np.random.default_rng(4), set()
    shuffled = data[random.permutation(1100)][:, random.permutation(1000)].copy()
    shuffled.X = shuffled.X.tocsc()
    for source, threads, tunables in [
        (data, 1, ""),
        (shuffled, 3, "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"),
    ]:
        flags = ["--pool", 5, "--equal-depth", "--threads", threads]
        pools = prepare(source, tmp_path, *flags, env={"GLIBC_TUNABLES": tunables})
        digests.add(
            hashlib.sha256(pools.to_df()[data.var_names].to_numpy().tobytes()).hexdigest()[:16]
        )
    assert digests == {"df5a27f3305b21ae"}


def test_equal_depth_gives_the_law_of_one_depth(tmp_path):
    random = np.random.default_rng(5)
    depths, means = np.repeat([1 / 3, 5 / 3], 1500), np.r_[0.1, 1, 10, 900, np.full(100, 20)]
    rates = np.outer(depths, means)
    rates[:, :4] *= random.gamma(4, 1 / 4, (3000, 4))
    found = prepare(as_anndata(random.poisson(rates)), tmp_path, "--equal-depth").X
    common = (depths**2).mean()
    for gene in range(4):
        law = scipy.stats.nbinom(4, 4 / (4 + common * means[gene]))
        counts = law.ppf(np.linspace(0.05, 0.95, 10))
        for half in np.split(found[:, gene], 2):
            assert np.abs((half[:, None] <= counts).mean(0) - law.cdf(counts)).max() < 0.04


@pytest.mark.parametrize("log", [np.log1p, lambda x: np.log2(x + 1), lambda x: x])
def test_counts_are_recovered_from_scaled_values(tmp_path, log):
    counts = simulate(200, 300)
    scaled = log(1e4 * counts / counts.sum(1, keepdims=True))
    np.testing.assert_array_equal(prepare(as_anndata(scaled), tmp_path, "--pool", 1).X, counts)


@pytest.mark.parametrize(
    ("layers", "raw", "flags", "taken"),
    [
        ({"counts": 0, "alt": 0}, 1, [], "the counts in the layer counts"),
        ({"unspliced": 0}, 0, [], "the counts in raw"),
        ({"spliced": 0}, 1, [], "the logged values in raw"),
        ({"normalised": 1}, None, [], "the logged values in the layer normalised"),
        ({"counts": 0}, None, ["--layer", "X"], "left out the layers counts"),
        ({"counts": 0}, None, ["--prepare", "none"], "left out the layers counts"),
    ],
)
def test_the_least_processed_values_are_taken(tmp_path, layers, raw, flags, taken):
    counts = simulate(120, 60) + np.eye(120, 60) + np.eye(120, 60, -60)
    stages = [counts, logs_of(counts)]
    data = as_anndata(scipy.stats.zscore(stages[1]), np.asarray)
    data.layers = {name: scipy.sparse.csr_matrix(stages[stage]) for name, stage in layers.items()}
    data.raw = None if raw is None else as_anndata(stages[raw])
    log = network(data, tmp_path, "--no-modules", *flags)
    assert taken in log
    assert ("the counts of single cells" in log) == (not flags)


@pytest.fixture(scope="module")
def cohort():
    """Donors differ in the first program, doses in the second; one donor has more of the third."""
    random = np.random.default_rng(6)
    donors, doses = np.repeat(np.arange(12), 200), np.arange(2400) % 2
    shift = np.ones((2400, 150))
    shift[:, :20] = random.lognormal(0, 0.7, 12)[donors, None]
    shift[:, 20:40] = (1 + doses)[:, None]
    shift[:, 40:60] = np.where(donors == 0, random.lognormal(0, 2, 2400), 1)[:, None]
    return as_anndata(
        simulate(2400, 150, programs=3, shift=shift),
        donor=[f"d{donor}" for donor in donors],
        ill=np.array(["yes", "no"])[donors % 2],
        age=random.uniform(20, 80, 12)[donors],
        dose=np.array(["low", "high"])[doses],
    )


def test_without_donors_there_are_effects_and_no_q(tmp_path, cohort):
    assert "not independent" in network(cohort, tmp_path, "--pool-within", "ill")
    assert "not independent" in (tmp_path / "out/report.html").read_text()
    for name in ("modules/associations.tsv", "modules/significance.tsv"):
        tests = table(tmp_path, name)
        assert tests.r.notna().any()
        assert tests[["p_value", "q_value"]].isna().all(axis=None)
    assert table(tmp_path, "conditions.tsv").significant_edges.sum() == 0
    out, again = tmp_path / "out", tmp_path / "again"
    kincc("modules", "--input", out / "network.h5", "--amx", out / "samples.tsv", "--output", again)
    assert pd.read_csv(again / "associations.tsv", sep="\t").q_value.isna().all()


def test_with_donors_each_counts_once(tmp_path, cohort):
    network(cohort, tmp_path, "--donor", "donor", "--pool-within", "dose", "--groups", "ill")
    pools = table(tmp_path, "samples.tsv", index_col="sample")
    assert pools.notna().all(axis=None)
    tests = table(tmp_path, "modules/associations.tsv").fillna({"label": ""})
    tests = tests.set_index(["module", "annotation", "label"])
    assert (tests.samples == 12).all()
    for module, rows in table(tmp_path, "modules/eigengenes.tsv", index_col="sample").groupby(
        "module"
    ):
        pools["y"] = rows.eigengene
        donors = pools.groupby(["ill", "age"], as_index=False).y.mean()
        doses = pools.groupby(["dose", "donor"]).y.mean()
        for trait, test in [
            (("ill", "yes"), scipy.stats.ttest_ind(*(own.y for _, own in donors.groupby("ill")))),
            (("age", ""), scipy.stats.pearsonr(donors.age, donors.y)),
            (("dose", "high"), scipy.stats.ttest_rel(doses["high"], doses["low"])),
        ]:
            assert tests.p_value[(module, *trait)] == pytest.approx(test[1], rel=1e-4)
    assert table(tmp_path, "contrast.tsv").empty
    assert table(tmp_path, "conditions.tsv").significant_edges.sum() == 0


def test_a_change_in_every_donor_is_found_and_one_in_a_few_is_not(tmp_path):
    random = np.random.default_rng(7)
    donors = np.repeat(np.arange(24), 50)
    values, ill = random.normal(size=(1200, 8)), donors % 2
    for pair, linked in enumerate([ill, np.isin(donors, [1, 3, 5, 7])]):
        values[:, 2 * pair + 1] = (
            np.where(linked, 3, 0.6) * values[:, 2 * pair] + values[:, 2 * pair + 1]
        )
        values[:, 2 * pair + 1] /= np.hypot(np.where(linked, 3, 0.6), 1)
    for first, raised in [(4, np.isin(donors, [1, 3, 5])), (6, ill)]:
        pair = values[:, first : first + 2]
        pair[:] = 0.3 * pair + 0.5 * pair[:, :1] + 6 * raised[:, None]
    data = as_anndata(
        values, np.asarray, donor=donors, ill=np.array(["no", "yes"])[ill], score=ill + donors / 1e3
    )
    data.write(path := tmp_path / "m.h5ad")
    net, sheet, tested = (tmp_path / name for name in ("net.h5", "t.tsv", "tested.h5"))
    kincc("convert", "--input", path, "--output", "/dev/null", "--output-amx", sheet)
    kincc(
        "similarity",
        "--input",
        path,
        "--output",
        net,
        "--clusmethod",
        "gmm",
        "--preout",
        "false",
        "--backend",
        "cpu",
    )
    found = []
    for flags in ([], ["--donor", "donor"]):
        links = kincc(
            "contrast",
            "--input",
            path,
            "--groups",
            "ill",
            "--max-q",
            1e-3,
            "--backend",
            "cpu",
            *flags,
        ).stdout
        kincc(
            "cond-test",
            "--input",
            net,
            "--amx",
            sheet,
            "--output",
            tested,
            "--feat-tests",
            "ill,score",
            *flags,
        )
        edges = kincc("extract", "--input", tested, "--output", "-", "--filter-qvalue", 1e-3).stdout
        found.append(
            [
                {tuple(sorted(line.split("\t")[:2])) for line in text.splitlines()[1:]}
                for text in (links, edges)
            ]
        )
    assert all(pairs >= {("g0", "g1"), ("g4", "g5")} for pairs in found[0])
    assert ("g0", "g1") in found[1][0]
    assert {("g0", "g1"), ("g6", "g7")} <= found[1][1]
    assert not any(pairs & {("g2", "g3"), ("g4", "g5")} for pairs in found[1])
    data.obs["pooled_cells"] = 1
    data.write(path)
    kincc("contrast", "--input", path, "--groups", "ill", "--backend", "cpu", "--output", sheet)
    links = pd.read_csv(sheet, sep="\t")
    assert links.difference.max() > 0.3
    assert links[["p_value", "q_value", "log10_p"]].isna().all(axis=None)


def test_a_pseudobulk_is_tested_like_any_samples(tmp_path, cohort):
    log = network(cohort, tmp_path, "--samples", "dose=low", "--merge-by", "donor")
    assert "summed 1200 samples into 12" in log
    assert "look like raw counts" in log
    assert "pooled_cells" not in table(tmp_path, "samples.tsv")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--pool", "few"], 2, "not a number of cells"),
        (["--pool", 9999], 1, "would leave one pool"),
        (["--pool", 5, "--merge-by", "donor"], 2, "choose one"),
        (["--pool-within", "donor"], 2, "needs --pool"),
        (["--pool", 5, "--donor", "who"], 2, "they have donor, ill, age, dose"),
        (["--equal-depth", "--cpm"], 2, "needs counts"),
    ],
)
def test_what_cannot_be_pooled_is_refused(tmp_path, cohort, flags, status, cause):
    cohort[:300].copy().write(path := tmp_path / "m.h5ad")
    assert cause in refusal(path, *flags, command="prepare", status=status)


def test_what_scanpy_leaves_needs_no_flags(tmp_path):
    network(shared("data/formats/pbmc68k_reduced.h5ad"), tmp_path)
    edges = table(tmp_path, "edges.tsv")
    pairs = set(map(frozenset, zip(edges.Source, edges.Target, strict=True)))
    assert pairs >= set(
        map(frozenset, [("HLA-DRA", "HLA-DRB1"), ("CD3D", "CD3E"), ("CD79A", "CD79B")])
    )

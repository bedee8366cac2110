"""fdr: its q-values, what it lets through, and what it finds."""

import numpy as np
import pandas as pd
import pytest
from networks import RICE, edges_of, history_of, reordered, score
from scipy import special, stats

from support import kincc, mpirun, require, shared

MIXTURES = "--clusmethod=gmm", "--corrmethod=spearman", "--minsamp=25"
OUTLIERS_KEPT = ("--preout=false",)


def fdr(network, *flags, name="q.h5", **options):
    output = network.with_name(name)
    kincc("fdr", "--input", network, "--output", output, "--backend=cpu", *flags, **options)
    return output


def planted(seed, split, noise_genes=30, module_genes=20):
    """A module with r = 0.7 in 100 samples: alone, or beside 100 others in which it is off."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(module_genes + noise_genes, 200 if split else 100))
    module = values[:module_genes, :100]
    module[:] = 0.7**0.5 * random.normal(size=100) + 0.3**0.5 * module + 5 * split
    return values


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_without_mixtures_q_is_benjamini_hochberg_over_all_pairs(tmp_path, method):
    values = planted(0, split=False, noise_genes=80)
    random = np.random.default_rng(0)
    values[random.random(values.shape) < random.random((100, 1))] = np.nan
    values[1] = values[0] = random.normal(size=100)
    flags = "--corrmethod", method, "--mincorr=0.2", "--minsamp=2"
    network = score(values, tmp_path / "n.h5", *flags)
    edges = edges_of(fdr(network, "--max-q=1"))
    tested = edges[edges["size"] > 2]
    assert 0 < edges.q_value.isna().sum() == len(edges) - len(tested)
    r, df = tested.r.abs().astype(float), tested["size"].astype(float) - 2
    p = 2 * stats.t.sf(r * np.sqrt(df / (1 - r**2)), df)
    p = np.sort(p.clip(2 / special.factorial(df + 2) * (method == "spearman")))
    q = np.minimum.accumulate((p * 4950 / np.arange(1, len(p) + 1))[::-1])[::-1].clip(1e-300, 1)
    np.testing.assert_allclose(np.sort(tested.q_value), q, rtol=1e-6)
    assert list(edges_of(fdr(network)).pair) == list(edges.pair[edges.q_value <= 0.05])


@pytest.mark.parametrize("samples", [4, 6])
def test_a_perfect_order_of_few_samples_is_no_discovery(tmp_path, samples):
    values = np.random.default_rng(6).normal(size=(200, samples))
    network = score(values, tmp_path / "n.h5", "--corrmethod=spearman", "--minsamp=4")
    assert (edges_of(network).r == 1).any()
    assert len(edges_of(fdr(network, "--method=bh"))) == 0
    assert "--method shuffle" in history_of(fdr(network))[0]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_independent_genes_with_many_zeros_give_no_edges(tmp_path, method):
    random = np.random.default_rng(1)
    values = random.lognormal(size=(700, 40)) * (random.random((700, 40)) < 0.35)
    network = score(values, tmp_path / "n.h5", "--corrmethod", method, "--minsamp=20")
    assert len(edges_of(fdr(network))) == 0
    forced = kincc("fdr", "--input", network, "--output", tmp_path / "bh.h5", "--method=bh")
    assert "may be too small" in forced.stderr
    assert len(edges_of(tmp_path / "bh.h5")) > 10


@pytest.mark.parametrize(
    ("copies", "flags", "method"),
    [(20, (), "bh"), (21, (), "shuffle"), (60, (), "bh"), (30, ("--minexpr=-5",), "bh")],
)
def test_ties_count_from_a_third_of_the_usable_samples(tmp_path, copies, flags, method):
    random = np.random.default_rng(copies)
    values = random.normal(size=(150, 60))
    values[:2, :copies] = -7
    network = score(random.permuted(values, axis=1), tmp_path / "n.h5", *flags)
    assert f"--method {method}" in history_of(fdr(network))[0]


def test_shuffles_agree_with_the_textbook_where_it_holds(tmp_path):
    network = score(planted(1, split=False, noise_genes=180), tmp_path / "n.h5", "--mincorr=0.2")
    textbook = edges_of(fdr(network, "--max-q=1")).q_value
    flags = "--max-q=1", "--method=shuffle", "--shuffled-pairs=2000000", "--log", tmp_path / "log"
    shuffled = edges_of(fdr(network, *flags)).q_value
    assert shuffled.min() > 0
    doubtful = textbook > 0.1
    assert (shuffled / textbook - 1)[doubtful].abs().quantile(0.95) < 0.1
    counts = pd.read_csv(tmp_path / "log", sep="\t")
    assert counts.edges.sum() == counts.kept.sum() == len(textbook)
    assert counts.by_chance.sum() == pytest.approx(len(textbook) - 190, rel=0.15)


def test_a_textbook_p_value_is_refused_where_it_does_not_hold(tmp_path):
    network = score(planted(2, split=False), tmp_path / "n.h5", *OUTLIERS_KEPT)
    assert "--method shuffle" in history_of(fdr(network))[0]
    fdr(network, "--method=bh", name="no.h5", status=1)
    assert not (tmp_path / "no.h5").exists()


@pytest.mark.parametrize("genes", [2, 50, 420])
def test_shuffles_depend_on_the_seed_alone(tmp_path, genes):
    require("mpirun")
    values = planted(3, split=True, noise_genes=400)[:genes, 70:130]
    values[::3, :9] = np.nan
    flags = *MIXTURES, "--maxclus=2", "--mincorr=0.3"
    network = score(values, tmp_path / "n.h5", *flags)
    few = "--max-q=1", "--shuffled-pairs=8000"
    first = fdr(network, *few, "--threads=1", name="first.h5")
    assert fdr(network, *few, "--threads=3").read_bytes() == first.read_bytes()
    assert fdr(network, *few, launcher=mpirun(3)).read_bytes() == first.read_bytes()
    other = fdr(score(reordered(network, tmp_path / "o.tsv"), tmp_path / "o.h5", *flags), *few)
    one, two = (edges_of(path).sort_values(["pair", "cluster"]).q_value for path in (first, other))
    assert len(one) > 0
    assert list(one) == list(two)
    assert not edges_of(fdr(network, *few, "--seed=2")).equals(edges_of(first))


def test_a_failure_under_mpirun_ends_every_rank(tmp_path):
    require("mpirun")
    done = kincc(
        "fdr", "--input", tmp_path / "no.h5", "--output", tmp_path / "o.h5",
        launcher=mpirun(2), status=1, timeout=60,
    )  # fmt: skip
    assert done.stderr.count("no.h5") == 1


def test_a_lone_true_edge_gets_the_shuffles_that_it_needs(tmp_path):
    values = planted(4, split=False, noise_genes=300, module_genes=2)
    kept = edges_of(fdr(score(values, tmp_path / "n.h5", *OUTLIERS_KEPT)))
    assert list(kept.pair) == ["g00000 g00001"]


@pytest.mark.parametrize(
    "flags",
    [(), OUTLIERS_KEPT, pytest.param(MIXTURES, marks=pytest.mark.heavy)],
    ids=["bh", "outliers-kept", "mixtures"],
)
def test_planted_edges_are_found_with_few_false_ones(tmp_path, flags):
    false_shares, found = [], []
    few = ["--shuffled-pairs=10000"] if flags == MIXTURES else []
    for seed in range(20):
        values = planted(seed, split=flags == MIXTURES)
        kept = edges_of(fdr(score(values, tmp_path / "n.h5", *flags, "--mincorr=0"), *few))
        false_shares.append((kept.source >= 20).mean())
        found.append(kept.pair[(kept.source < 20) & (kept.r > 0.4)].nunique() / 190)
    print(f"false share {np.mean(false_shares):.4f}, found {np.mean(found):.4f}")
    assert 0 < np.mean(false_shares) <= 0.06
    assert np.mean(found) >= 0.8


@pytest.mark.heavy
@pytest.mark.parametrize(
    "name", [RICE, "data/bsubtilis.expression.tsv.gz", "data/hsmm.fpkm.tsv.gz"]
)
@pytest.mark.parametrize(
    ("genes", "flags"),
    [(1000, ("--mincorr=0.2",)), (1000, (*OUTLIERS_KEPT, "--mincorr=0.2")), (120, MIXTURES)],
    ids=["bh", "outliers-kept", "mixtures"],
)
def test_shuffled_real_data_keeps_almost_nothing(tmp_path, name, genes, flags):
    table = pd.read_csv(shared(name), sep="\t", nrows=genes).select_dtypes("number")
    values = np.random.default_rng(5).permuted(table.to_numpy(), axis=1)
    network = score(values, tmp_path / "n.h5", *flags)
    few = ["--shuffled-pairs=30000"] if flags == MIXTURES else []
    assert len(edges_of(network)) > 0
    assert len(edges_of(fdr(network, *few))) <= 3


@pytest.mark.parametrize(("samples", "sigma"), [(40, 1), (40, 0.4), (100, 2)])
def test_skewed_values_keep_the_rate(tmp_path, samples, sigma):
    kept = []
    for seed in range(3):
        values = np.random.default_rng(seed).lognormal(0, sigma, (1000, samples))
        kept.append(len(edges_of(fdr(score(values, tmp_path / "n.h5")))))
    assert sum(kept) <= 2

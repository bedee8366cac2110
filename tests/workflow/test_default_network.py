"""What the default network must find, and must not: in planted data, and against known biology."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analysis import communities

from support import KINCC, kincc, shared, unsanitized, write_matrix

PAIR = ["Source", "Target"]
QUICK = "--shuffled-pairs=6000", "--maxclus=2"


def network(matrix, folder, *flags):
    kincc("network", "--input", matrix, "--output", folder, "--backend=cpu", *flags)
    return pd.read_csv(folder / "edges.tsv", sep="\t")


def modules_in(folder):
    return pd.read_csv(folder / "modules/membership.tsv", sep="\t", index_col="gene").module


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A matrix with a module in one condition, its sample sheet, and its folder without that."""
    folder = tmp_path_factory.mktemp("study")
    kincc("simulate", "--output", folder / "m.tsv", "--genes=90", "--modules=3", "--specific=1",
          "--module-size=20", "--samples=100", "--missing=0.02", "--outliers=0.01")  # fmt: skip
    network(folder / "m.tsv", folder / "plain", *QUICK)
    return folder / "m.tsv", folder / "m.annotations.tsv", folder / "plain"


@pytest.mark.parametrize("mode", ["nearest", "all"])
def test_a_sample_sheet_only_adds(study, tmp_path, mode):
    matrix, sheet, _ = study
    flags = "--edges", mode, *QUICK
    plain = network(matrix, tmp_path / "plain", *flags)
    tied = network(matrix, tmp_path / "auto", *flags, "--amx", sheet)
    every = network(matrix, tmp_path / "gmm", *flags, "--amx", sheet, "--clusmethod=gmm")
    for edges, folder in ((tied, "auto"), (every, "gmm")):
        whole = edges[edges.Num_Clusters == 1].reset_index(drop=True)
        pd.testing.assert_frame_equal(whole.iloc[:, :-1], plain.iloc[:, :-1], check_dtype=False)
        assert whole.Conditions.isna().all()
        assert modules_in(tmp_path / folder).equals(modules_in(tmp_path / "plain"))
    added, all_added = (edges[edges.Num_Clusters > 1] for edges in (tied, every))
    assert len(added) > 100 and added.Strength.min() >= 0.5 and added.Score.isna().all()
    assert added.to_csv(index=False) == all_added.dropna(subset="Conditions").to_csv(index=False)


def test_other_commands_read_whole_pairs_beside_their_clusters(study, tmp_path):
    matrix, sheet, plain = study
    edges = network(matrix, tmp_path / "o", *QUICK, "--amx", sheet)
    joined = tmp_path / "o/network.h5"
    assert "every stored edge is right" in kincc("verify", joined, "--full").stdout
    pair = edges[edges.duplicated(PAIR, keep=False)].iloc[0][PAIR]
    told = json.loads(kincc("explain", joined, *pair, "--json").stdout)
    assert told["edges"] == told["mixture"]["edges"] + 1 == (edges[PAIR] == pair).all(axis=1).sum()

    def extracted(path):
        kincc("extract", "--input", path, "--output", tmp_path / "e.tsv")
        return pd.read_csv(tmp_path / "e.tsv", sep="\t", dtype={"Samples": str})

    alone, text = extracted(plain / "network.h5"), extracted(joined)
    assert list(text.Samples.str.count("1")) == list(edges.Cluster_Size)
    assert list(text.Samples[edges.Num_Clusters == 1]) == list(alone.Samples)
    assert text.Samples.str.contains("7").any()
    kincc("diff", joined, tmp_path / "e.tsv")
    said = kincc("fdr", "--input", joined, "--output", tmp_path / "f.h5", status=1).stderr
    assert "joins whole pairs and clusters" in said


def test_a_network_as_input_gives_the_same_results(study, tmp_path):
    matrix, sheet, plain = study
    scored, tested = tmp_path / "s.h5", tmp_path / "t.h5"
    kincc("similarity", "--input", matrix, "--output", scored, "--top-k=50", "--rank-by=score",
          "--corrmethod=spearman", "--preout=false", "--minsamp=25")  # fmt: skip
    kincc("fdr", "--input", scored, "--output", tested, QUICK[0])
    for given, flags in ((scored, QUICK), (tested, ())):
        network(given, tmp_path / given.stem, *flags)
        report = (tmp_path / given.stem / "report.html").read_text()
        assert given.exists() and "The network is a selection" in report
        assert "damped in the leading" in report and "--minsamp" not in report
        for name in ("network.h5", "edges.tsv", "nodes.tsv", "modules/modules.tsv"):
            assert (tmp_path / given.stem / name).read_bytes() == (plain / name).read_bytes()
    words = "network", "--input", tested, "--output", tmp_path / "o"
    assert "needs a matrix" in kincc(*words, "--top-k=5", status=2).stderr
    assert "has not been through" in kincc(*words, "--max-q=0.01", status=2).stderr
    kincc("similarity", "--input", matrix, "--output", scored, "--top-n=40")
    network(scored, tmp_path / "top", QUICK[0])
    assert "only the 40 strongest" in (tmp_path / "top/report.html").read_text()
    kincc("similarity", "--input", matrix, "--output", scored, "--clusmethod=gmm", "--maxclus=2")
    assert network(scored, tmp_path / "kinc", QUICK[0], "--amx", sheet).Conditions.count() > 100


def test_a_part_with_partners_does_not_claim_to_have_no_edges(study, tmp_path):
    words = "similarity", "--input", study[0], "--output", tmp_path / "part", "--chunk=0/2"
    assert re.search(
        r"part: [\d,]+ pairs in ", kincc(*words, "--top-k=5", "--rank-by=score").stderr
    )
    assert re.search(r"pairs, [1-9][\d,]* edges in ", kincc(*words, "--mincorr=0.1").stderr)


def test_negative_partners_and_bounds_on_r_are_given_by_name(study, tmp_path):
    plain = pd.read_csv(study[2] / "edges.tsv", sep="\t")
    assert plain.Similarity_Score.between(0, 0.5).any() and plain.Similarity_Score.min() > 0
    both = network(study[0], tmp_path, "--sign=both", "--mincorr=0.6", "--top-k=5")
    assert both.Similarity_Score.min() < 0 and (both.Similarity_Score * both.Score > 0).all()
    assert both.Strength.min() >= 0.6 and both.Rank.max() == 5


def test_one_spoilt_sample_makes_no_network(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(8, 1, (1000, 40))
    values[:, 7] += random.normal(0, 15, 1000)
    assert len(network(write_matrix(tmp_path / "m.tsv", values), tmp_path / "o")) <= 3


@pytest.mark.heavy
def test_planted_modules_of_every_size_come_back(tmp_path):
    random, sizes = np.random.default_rng(0), [1500, 400, 150, 60, 40, 25, 20]
    truth = np.repeat(np.arange(len(sizes) + 1), [600, *sizes])
    factors = random.normal(size=(len(sizes) + 1, 80))
    values = (truth > 0)[:, None] * factors[truth] + random.normal(size=(len(truth), 80))
    network(write_matrix(tmp_path / "m.tsv", values), tmp_path / "o", "--prepare=none")
    found = modules_in(tmp_path / "o").sort_index().fillna(0)
    assert communities.adjusted_rand(found, truth) >= 0.95


@pytest.mark.heavy
def test_few_edges_touch_a_shuffled_gene(tmp_path):
    table = pd.read_csv(shared("data/mouse_liver.tsv.gz"), sep="\t", index_col=0)
    values = table.to_numpy()
    values[::2] = np.random.default_rng(0).permuted(values[::2], axis=1)
    edges = network(write_matrix(tmp_path / "m.tsv", values), tmp_path / "o")
    touching = edges[PAIR].apply(lambda genes: genes.str[1:].astype(int) % 2 == 0).any(axis=1)
    assert len(edges) > 30_000 and touching.mean() <= 0.06


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("matrix", "sets", "edges", "modules"),
    [
        ("bsubtilis", "bsubtilis", 9.0, 28),
        ("truth/yeast", "yeast", 5.4, 6.3),
        ("truth/gtex_muscle", "gtex_muscle", 2.65, 2.5),
    ],
)
def test_it_finds_known_biology(tmp_path, matrix, sets, edges, modules):
    network(shared(f"data/{matrix}.expression.tsv.gz"), tmp_path)
    judge = (
        sys.executable,
        shared("tools/score-network"),
        tmp_path,
        shared(f"data/truth/{sets}.sets.gmt"),
    )
    lines = subprocess.run(judge, capture_output=True, text=True, check=True).stdout.splitlines()
    scores = {name: float(value) for name, value in map(str.split, lines)}
    assert scores["edges"] >= edges and scores["net"] >= modules
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 100e6


@unsanitized
def test_the_whole_run_keeps_within_its_memory_or_says_what_it_needs(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 5)) @ random.normal(size=(5, 40)) + random.normal(
        size=(1000, 40)
    )
    traits = pd.DataFrame(random.normal(size=(40, 20)), [f"s{i:05}" for i in range(40)])
    traits.add_prefix("trait").to_csv(tmp_path / "a.csv", index_label="sample")
    flags = "--input", write_matrix(tmp_path / "m.tsv", values), "--amx", tmp_path / "a.csv"
    # A small parent, as a child's peak starts from its parent's.
    measure = "import os, sys; _, code, used = os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)"
    measure += "; print(code, used.ru_maxrss >> 10)"
    limit, status = 50, 1
    while status:
        command = [
            sys.executable,
            "-c",
            measure,
            KINCC,
            "network",
            *flags,
            "--output",
            tmp_path / "o",
        ]
        command += ["--backend=cpu", "--threads=4", f"--max-memory={limit}M"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        status, peak = map(int, done.stdout.split())
        assert peak <= limit < 200
        if status:
            limit = int(re.search(r"at least --max-memory (\d+)M", done.stderr)[1])

"""kincc network: its files, its choices, running it again, and its report."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import h5py
import networkx
import numpy as np
import pandas as pd
import pytest
from results_report import Report

from support import KINCC, ROOT, kincc, mpirun, require, shared, write_matrix

QUICK = "--backend=cpu", "--shuffled-pairs=6000", "--maxclus=2"
SECTIONS = "modules traits input steps chance degrees conditions top-edges methods files"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    kincc("simulate", "--output", folder / "m.tsv", "--genes=90", "--modules=3", "--specific=1",
          "--module-size=20", "--samples=100", "--missing=0.02")  # fmt: skip
    return folder


def network(data, output, *flags, amx=True, **options):
    table = ["--amx", data / "m.annotations.tsv"] if amx else []
    arguments = "--input", data / "m.tsv", *table, "--output", output, *QUICK, *flags
    return kincc("network", *arguments, **options).stderr


@pytest.fixture(scope="module")
def first(data):
    network(data, data / "first")
    return data / "first"


def results(folder):
    files = [path for path in folder.iterdir() if path.is_file() and path.suffix != ".html"]
    return {path.name: path.read_bytes() for path in files}


def redone(folder, run):
    def times():
        return {path.stem: path.stat().st_ino for path in folder.glob("steps/*.json")}

    before = times()
    with_links = folder.with_name("links")  # keeps the old inodes from being used again
    shutil.rmtree(with_links, ignore_errors=True)
    shutil.copytree(folder / "steps", with_links, copy_function=os.link)
    run()
    return {
        step for step, inode in times().items() if before.get(step) != inode and "." not in step
    }


def test_the_files_agree_and_hold_the_planted_network(data, first):
    edges, nodes = (pd.read_csv(first / f"{name}.tsv", sep="\t") for name in ("edges", "nodes"))
    graph = networkx.read_graphml(first / "network.graphml", force_multigraph=True)
    with h5py.File(first / "network.h5") as file:
        assert len(edges) == len(file["edges/r"]) == graph.number_of_edges()
    assert dict(graph.degree) == dict(zip(nodes.name, nodes.Degree, strict=True))
    assert 0 < edges.q_value.min() <= edges.q_value.max() <= 0.05
    truth = pd.read_csv(data / "m.truth.tsv", sep="\t", index_col=0).iloc[:, 0]
    planted = truth[edges.Source].to_numpy() == truth[edges.Target].to_numpy()
    assert planted.mean() > 0.9
    assert planted.sum() > 0.9 * 3 * 190
    tests = pd.read_csv(first / "conditions.tsv", sep="\t")
    assert tests.significant_edges.max() > 0.8 * 190
    passed = pd.read_csv(first / "edge_conditions.tsv", sep="\t")
    named = edges.Conditions.dropna().str.split(";").explode()
    for test in tests.itertuples():
        assert (named == test.test).sum() == test.significant_edges
        assert (passed.Test_Name == test.test).sum() == test.significant_edges
    assert 0 < passed.q_value.max() <= 0.05
    members = pd.read_csv(first / "modules/membership.tsv", sep="\t", index_col="gene").dropna()
    for heading in ("Module", "Membership", "Hub_Rank"):
        expected = pytest.approx(members[heading.lower()].to_dict(), abs=1e-6)
        assert nodes.set_index("name")[heading].dropna().to_dict() == expected
        assert networkx.get_node_attributes(graph, heading) == expected
    weights = sorted(weight for *_, weight in graph.edges(data="weight"))
    assert weights == sorted(edges.Similarity_Score.abs())
    assert not any(str(data).encode() in content for content in results(first).values())


def test_it_equals_the_commands_run_one_by_one(data, tmp_path):
    data = shutil.copytree(data, tmp_path / "data", ignore=shutil.ignore_patterns("first"))
    samples = list(pd.read_csv(data / "m.annotations.tsv", sep="\t").iloc[:, 0])
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 25)) ** 3 @ random.normal(size=(25, 100))
    write_matrix(data / "m.tsv", values, samples=samples)
    network(
        data,
        tmp_path / "one",
        "--threshold=powerlaw",
        "--mincorr=0.2",
        "--max-q=0.9",
        "--clusmethod=none",
    )
    a, b, c = (tmp_path / f"{name}.h5" for name in "abc")
    kincc("similarity", "--input", data / "m.tsv", "--output", a, "--corrmethod=spearman",
          "--minsamp=25", "--mincorr=0.2")  # fmt: skip
    kincc("fdr", "--input", a, "--output", b, "--max-q=0.9", *QUICK[:2], "--log", tmp_path / "fdr")
    kincc("powerlaw", "--input", b, "--output", c, "--log", tmp_path / "powerlaw")
    made = results(tmp_path / "one")
    assert made["network.h5"] == c.read_bytes()
    assert "rmt.tsv" not in made and Report(tmp_path / "one").figures["thresholds"] == 1
    for step in ("fdr", "powerlaw"):
        assert made[f"{step}.tsv"] == (tmp_path / step).read_bytes()


def test_threads_and_ranks_change_no_byte(data, first, tmp_path):
    network(data, tmp_path / "threads", "--threads=3")
    assert results(tmp_path / "threads") == results(first)
    require("mpirun")
    said = network(data, tmp_path / "ranks", launcher=mpirun(3))
    assert said.count("report.html") == 1
    assert results(tmp_path / "ranks") == results(first)
    said = network(data, tmp_path / "ranks", "--seed=2", launcher=mpirun(2))
    assert "similarity: skipped" in said
    assert "fdr: skipped" not in said
    said = network(data, tmp_path / "ranks", "--feat-tests=no", launcher=mpirun(2), status=2)
    assert said.count("kincc: error") == 1


def test_a_second_run_redoes_only_what_changed(data, first, tmp_path):
    folder = shutil.copytree(first, tmp_path / "again")

    def again(*flags, **options):
        return redone(folder, lambda: network(data, folder, *flags, **options))

    assert again() == {"report"}  # its command names another folder
    assert again() == set()
    (folder / "edges.tsv").write_text("cut short")
    (folder / "steps/fdr.h5").write_bytes((folder / "steps/fdr.h5").read_bytes()[:-9])
    (folder / "steps/graphml.json").write_text("{")
    assert again() == {"tables", "fdr", "graphml"}
    assert results(folder) == results(first)
    changed = again("--max-q=0.01")
    assert {"fdr", "cond-test", "tables", "report"} <= changed
    assert "similarity" not in changed
    (folder / "samples.tsv").write_text("my own notes")
    assert "fdr" not in again("--max-q=0.01", "--clusmethod=gmm", amx=False)
    assert not (folder / "conditions.tsv").exists()
    assert (folder / "samples.tsv").read_text() == "my own notes"


def test_a_changed_input_is_not_taken_for_the_old_one(data, first, tmp_path):
    folder, data = shutil.copytree(first, tmp_path / "again"), shutil.copytree(data, tmp_path / "d")
    table = pd.read_csv(data / "m.annotations.tsv", sep="\t")
    table.iloc[[0, 1], 1] = table.iloc[[1, 0], 1]
    table.to_csv(data / "m.annotations.tsv", sep="\t", index=False)
    assert {"cond-test", "fdr"} & redone(folder, lambda: network(data, folder)) == {"cond-test"}
    matrix = pd.read_csv(data / "m.tsv", sep="\t", index_col=0)
    matrix.iloc[5, 5] = 1.25
    matrix.to_csv(data / "m.tsv", sep="\t")
    assert "similarity" in redone(folder, lambda: network(data, folder))


def test_the_report_is_whole_and_needs_nothing_else(data, first):
    report = Report(first)
    assert set(SECTIONS.split()) <= set(report.text)
    assert set(report.links) == {f"#{section}" for section in report.text} - {"#top"}
    assert not report.tags & {"script", "link", "img", "iframe"}
    for section in ("modules", "traits", "input", "chance", "degrees", "top-edges"):
        assert report.figures[section] > 0, section
    assert "--fdr-method" not in report.text["chance"]
    edges = (pd.read_csv(first / "edges.tsv", sep="\t").Num_Clusters == 1).sum()
    assert "--sign both" in report.text["steps"] and "--edges all" in report.text["steps"]
    assert f"{edges:,} edges remained" in report.text["methods"]
    assert shlex.split(report.command) == [
        "kincc", "network", "--input", f"{data}/m.tsv", "--amx", f"{data}/m.annotations.tsv",
        "--output", str(first), *QUICK,
    ]  # fmt: skip


def test_names_stay_text(data, tmp_path):
    hostile = "=<script>alert('é')</script>&"
    matrix = pd.read_csv(data / "m.tsv", sep="\t", index_col=0)
    table = pd.read_csv(data / "m.annotations.tsv", sep="\t", index_col=0)
    matrix.index = [f"{hostile}{gene}" for gene in matrix.index]
    table = (hostile + table.iloc[:, :1]).add_prefix(hostile)
    matrix.to_csv(tmp_path / "m.tsv", sep="\t")
    table.to_csv(tmp_path / "m.annotations.tsv", sep="\t")
    folder = tmp_path / "it's <b>"
    network(tmp_path, folder)
    report = Report(folder)
    assert not report.tags & {"script"}
    assert hostile in report.text["degrees"]
    assert hostile in report.text["conditions"]
    assert hostile in report.text["modules"]
    assert str(folder) in shlex.split(report.command)
    for name in ("edges", "nodes", "conditions"):
        assert "\n=" not in (folder / f"{name}.tsv").read_text()
        assert "\t=" not in (folder / f"{name}.tsv").read_text()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.random.default_rng(0).normal(size=(30, 100)), "no stronger than those of shuffled"),
        (np.random.default_rng(0).normal(size=(30, 8)), "no stronger than those of shuffled"),
        (np.ones((2, 4)), "No pair reached"),
    ],
)
def test_an_empty_network_is_a_result_with_its_cause(tmp_path, values, cause):
    write_matrix(tmp_path / "m.tsv", values)
    network(tmp_path, tmp_path / "a/b", "--preout=false", amx=False)
    assert cause in Report(tmp_path / "a/b").text["top"]
    assert len(pd.read_csv(tmp_path / "a/b/edges.tsv", sep="\t")) == 0
    assert len(networkx.read_graphml(tmp_path / "a/b/network.graphml")) == 0


def size_factors(counts):
    return np.exp(np.median(np.log(counts) - np.log(counts).mean(1, keepdims=True), axis=0))


@pytest.mark.parametrize(
    ("scale", "flags", "said", "expected"),
    [
        (np.round, [], "raw counts", lambda x: np.log2(x / size_factors(x) + 1)),
        (np.abs, [], "do not look logged", lambda x: np.log2(x + 1)),
        (np.log, [], "may be logged", lambda x: x),
        (np.abs, ["--prepare=none"], "An edge needs", lambda x: x),
        (np.abs, ["--log2"], "An edge needs", np.log2),
    ],
)
def test_values_are_scaled_as_they_need(tmp_path, scale, flags, said, expected):
    values = scale(np.random.default_rng(1).lognormal(4, 1, size=(20, 40)))
    write_matrix(tmp_path / "m.tsv", values)
    assert said in network(tmp_path, tmp_path / "o", *flags, amx=False)
    assert said in Report(tmp_path / "o").text["steps"]
    with h5py.File(tmp_path / "o/network.h5") as file:
        np.testing.assert_allclose(file["matrix"][:], expected(values), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("shift", [0, 0.1])
def test_mixtures_are_not_chosen_for_tied_values_also_after_scaling(data, tmp_path, shift):
    data = shutil.copytree(data, tmp_path / "data", ignore=shutil.ignore_patterns("first"))
    matrix = pd.read_csv(data / "m.tsv", sep="\t", index_col=0)
    shifts = np.random.default_rng(0).normal(0, shift, matrix.shape[1])
    ((matrix - 6).clip(lower=0) + shifts).to_csv(data / "m.tsv", sep="\t")
    assert "values are tied" in network(data, tmp_path / "o")
    assert "values are tied" in Report(tmp_path / "o").text["steps"]
    assert not (tmp_path / "o/conditions.tsv").exists()


def test_mixtures_need_two_labels_that_could_each_fill_a_cluster(data, tmp_path):
    assert "two labels of 51 samples" in network(data, tmp_path, "--minsamp=51")
    assert not (tmp_path / "steps/mixtures.json").exists()


def test_the_report_warns_where_ties_fool_the_t_test(tmp_path):
    write_matrix(tmp_path / "m.tsv", np.random.default_rng(3).random((200, 60)) < 0.02)
    flags = "--preout=false", "--edges=all"
    network(tmp_path, tmp_path / "o", *flags, "--fdr-method=bh", amx=False)
    assert "Use --fdr-method shuffle" in Report(tmp_path / "o").text["chance"]
    assert "a third of the samples" in network(tmp_path, tmp_path / "o", *flags, amx=False)
    assert "no edges" in Report(tmp_path / "o").text["top"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_was_stopped_while_shuffling_carries_on(data, first, tmp_path, stop):
    files = "--input", data / "m.tsv", "--amx", data / "m.annotations.tsv", "--output", tmp_path
    command = [KINCC, "network", *files, *QUICK, "--shuffled-pairs=1000000000"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (tmp_path / "steps/similarity.json").exists():
            time.sleep(0.02)
        run.send_signal(stop)
        assert run.wait(60) == (1 if stop == signal.SIGTERM else -stop)
    assert "similarity: skipped" in network(data, tmp_path)
    assert results(tmp_path) == results(first)


def test_a_sample_unlike_the_rest_is_named(tmp_path):
    values = np.random.default_rng(2).normal(8, 1, size=(60, 40))
    values[:, 7] += 3
    values[:40, 9] = np.nan
    write_matrix(tmp_path / "m.tsv", values)
    network(tmp_path, tmp_path / "o", amx=False)
    text = Report(tmp_path / "o").text["input"]
    assert [s for s in range(40) if f"s{s:05}" in text] == [7, 9]


def test_what_would_lose_data_or_mislead_is_refused(data, tmp_path):
    matrix = shutil.copy(data / "m.tsv", tmp_path / "edges.tsv")
    kincc("network", "--input", matrix, "--output", tmp_path, status=2)
    assert "must name a folder" in network(data, matrix, status=2)
    assert matrix.read_bytes() == (data / "m.tsv").read_bytes()
    assert "needs --filter-bias" in network(data, tmp_path, "--max-mismatch=0.5", status=2)
    assert "found none" in network(data, tmp_path / "o", "--threshold=rmt", amx=False, status=1)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--fdr-method=bh", "--corrmethod=pearson"), "--fdr-method bh"),
        (("--filter-bias", "--base=No,Such"), "--base"),
        (("--edges=all", "--top-k=5"), "--top-k needs --edges nearest"),
        (("--edges=nearest", "--threshold=rmt"), "cannot go with"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_work(data, tmp_path, flags, said):
    assert said in network(data, tmp_path / "o", *flags, status=2)
    assert not (tmp_path / "o").exists()


def test_a_users_own_table_of_samples_is_never_replaced(data, tmp_path):
    own = shutil.copy(data / "m.annotations.tsv", tmp_path / "samples.tsv")
    assert "would be replaced" in network(data, tmp_path, status=2)
    assert "also the input" in network(data, tmp_path, "--amx", own, amx=False, status=2)
    assert list(tmp_path.iterdir()) == [own]
    assert own.read_bytes() == (data / "m.annotations.tsv").read_bytes()


def test_the_report_counts_chance_edges_at_the_cut(data, tmp_path):
    network(data, tmp_path, "--clusmethod=none")
    text = Report(tmp_path).text["chance"].replace(",", "")
    kept, chance = map(int, re.search(r"kept (\d+) edges.*?about (\d+) edge", text).groups())
    assert kept == json.loads(kincc("info", tmp_path / "network.h5", "--json").stdout)["edges"]
    assert 0 < chance <= 0.05 * kept


def test_the_log_counts_one_module_and_one_link(tmp_path):
    rng = np.random.default_rng(1)
    for genes, words in (9, "1 module of 9 genes holds 9 of"), (2, " 1 link, from"):
        values = rng.normal(size=60) + 0.1 * rng.normal(size=(genes, 60))
        matrix, net = write_matrix(tmp_path / "m.tsv", values), tmp_path / f"{genes}.h5"
        kincc("similarity", "--input", matrix, "--output", net)
        run = kincc("modules", "--input", net, "--output", tmp_path / str(genes), "--min-genes=3")
        assert words in run.stderr


def test_the_report_says_what_limited_the_network(data, tmp_path):
    network(data, tmp_path, "--clusmethod=none", "--edges=all")
    assert "a lower --mincorr may find more" in Report(tmp_path).text["chance"]
    network(data, tmp_path, "--clusmethod=none", "--edges=all", "--mincorr=0.1")
    assert "may find more" not in Report(tmp_path).text["chance"]


def test_filter_bias_is_a_step(data, first, tmp_path):
    folder = shutil.copytree(first, tmp_path / "again")
    network(data, folder, "--filter-bias", "--max-mismatch=0.03")
    before, after = (len(pd.read_csv(path / "edges.tsv", sep="\t")) for path in (first, folder))
    assert 0 < after < before
    assert f"leaving {after:,} edges" in Report(folder).text["methods"]


def test_modules_and_candidates_are_steps(data, first, tmp_path):
    folder, alone = shutil.copytree(first, tmp_path / "again"), tmp_path / "alone"
    genes = list(pd.read_csv(first / "modules/membership.tsv", sep="\t").query("module == 1").gene)
    (tmp_path / "seeds").write_text("\n".join(genes[:5]))
    (tmp_path / "sets").write_text("\t".join(["the first", "", *genes]))
    seeds, sets = ("--seeds", tmp_path / "seeds"), ("--gene-sets", tmp_path / "sets")

    def again(*flags):
        return redone(folder, lambda: network(data, folder, *flags)) - {"report"}

    assert again(*seeds, *sets) == {"modules", "propagate"}
    net, amx = ("--input", folder / "network.h5"), ("--amx", data / "m.annotations.tsv")
    kincc("modules", *net, *amx, *sets, "--output", alone)
    assert len(results(alone)) == 6 and results(alone) == results(folder / "modules")
    ranking = kincc("propagate", *net, *seeds, "--output", "-").stdout
    assert ranking == (folder / "candidates.tsv").read_text()
    report = Report(folder)
    assert (report.figures["modules"], report.figures["candidates"]) == (2, 1)
    assert "the first" in report.text["modules"]
    best = pd.read_csv(folder / "candidates.tsv", sep="\t").query("not seed").gene.iloc[0]
    assert best in genes and best in report.text["candidates"]
    assert again(*sets, *seeds) == set()
    assert Report(folder).text["modules"] == report.text["modules"]
    (tmp_path / "seeds").write_text(genes[0])
    (tmp_path / "sets").write_text("\t".join(["the first", "", *genes[1:]]))
    assert again(*seeds, *sets) == {"modules", "propagate"}
    again("--no-modules")
    assert not results(folder / "modules") and "candidates.tsv" not in results(folder)
    assert "needs --seeds" in network(data, folder, "--lambda=2", status=2)
    assert "similarity" not in network(data, folder, "--seeds", tmp_path / "absent", status=1)


def test_a_dry_run_writes_nothing(data, tmp_path):
    flags = "--input", data / "m.tsv", "--output", tmp_path / "o", "--dry-run", "--json"
    plan = json.loads(kincc("network", *flags, env={"TMPDIR": str(tmp_path)}).stdout)["estimate"]
    assert not list(tmp_path.iterdir())
    kincc("network", *flags[:4])
    taken = sum(path.stat().st_size for path in (tmp_path / "o").rglob("*") if path.is_file())
    assert 1 / 1.5 < plan["file_bytes"] / taken < 1.5


def test_the_example_shows_the_report(data, tmp_path):
    settings = {**os.environ, "KINCC": str(KINCC), "KINCC_BUILD": str(tmp_path)}
    command = [ROOT / "example/run", data / "m.tsv"]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, check=True)
    assert "report.html" in done.stderr.splitlines()[-1]
    assert Report(tmp_path / "example").figures["input"] > 0


@pytest.mark.heavy
def test_rice_has_edges_of_heat(tmp_path):
    matrix, table = (shared(f"kinc/outputs/input/{n}.txt.gz") for n in ("g200", "annotations"))
    kincc("network", "--input", matrix, "--amx", table, "--output", tmp_path)
    tests = pd.read_csv(tmp_path / "conditions.tsv", sep="\t", index_col="test")
    assert tests.significant_edges.idxmax().startswith("Treatment")

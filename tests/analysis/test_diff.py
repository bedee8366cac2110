"""diff finds and classes the differences between networks."""

import io
import json
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from inspected import MIXTURES, build, edges_of, edited, two_conditions

from support import kincc, shared

VALUES = two_conditions()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("diff") / "plain.h5", VALUES)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("diff") / "mixed.h5", VALUES, *MIXTURES)


def diff(*arguments, status=1):
    """The summary, with `found`: the counts above zero, by change and class."""
    report = json.loads(kincc("diff", *arguments, "--json", status=status).stdout)
    report["found"] = {
        (change, cause): count
        for change, causes in report["changes"].items()
        for cause, count in causes.items()
        if count
    }
    return report


def listed(*arguments):
    text = kincc("diff", *arguments, "--output", "-", status=None).stdout
    return pd.read_csv(io.StringIO(text), sep="\t")


def count(network):
    return len(edges_of(network)["r"])


def test_a_network_is_identical_to_itself(mixed):
    assert diff(mixed, mixed, "--allow", "none", status=0)["identical"] == count(mixed)
    assert "identical edges" in kincc("diff", mixed, mixed).stdout


@pytest.mark.parametrize("memory", ["256M", "1K"])
def test_genes_and_samples_are_joined_by_name(mixed, tmp_path, memory):
    random = np.random.default_rng(1)
    rows, columns = random.permutation(40), random.permutation(60)
    names = {"genes": [f"g{i:05}" for i in rows], "samples": [f"s{i:05}" for i in columns]}
    other = build(tmp_path / "other.h5", VALUES[rows][:, columns], *MIXTURES, **names)
    report = diff(mixed, other, "--allow", "none", "--sort-memory", memory, status=0)
    assert report["identical"] == count(mixed)


@pytest.mark.parametrize(
    "limit",
    [("--mincorr", 0.7), ("--maxcorr", 0.7), ("--minsamp", 58), ("--top-n", 30), ("--top-k", 2)],
)
def test_every_limit_is_a_threshold(plain, tmp_path, limit):
    floor = () if "--mincorr" in limit else ("--mincorr", 0.5)
    fewer = build(tmp_path / "fewer.h5", VALUES, *limit, *floor)
    lost = count(plain) - count(fewer)
    assert diff(plain, fewer)["found"] == {("only-a", "threshold"): lost}
    assert diff(fewer, plain, "--allow", "threshold", status=0)["found"] == {
        ("only-b", "threshold"): lost
    }


def test_mincorr_leaves_weak_edges_out(plain, tmp_path):
    fewer = build(tmp_path / "fewer.h5", VALUES, "--mincorr", 0.7)
    report = diff(plain, fewer, "--mincorr", 0.7, status=0)
    assert report["a"]["edges"] == report["identical"] == count(fewer)


def test_the_tolerance_divides_rounding_from_the_unexplained(plain, tmp_path):
    with edited(plain, tmp_path / "moved.h5") as file:
        file["edges/r"][:2] = file["edges/r"][:2] + np.float32([5e-5, 5e-3])
    both = (plain, tmp_path / "moved.h5")
    assert diff(*both)["found"] == {("r", "rounding"): 1, ("r", "unexplained"): 1}
    assert diff(*both, "--tolerance", 0)["found"] == {("r", "unexplained"): 2}
    loose = diff(*both, "--tolerance", 0.01, status=0)
    assert loose["found"] == {("r", "rounding"): 2}
    assert loose["largest_r_change"] == pytest.approx(5e-3, abs=1e-7)
    assert diff(*both, "--tolerance", 0.01, "--allow", "none")["differences"] == 2


def test_other_genes_values_and_options_are_input(plain, tmp_path):
    changed, dropped = np.argsort(np.bincount(edges_of(plain)["source"]))[-2:]
    values = VALUES.copy()
    values[changed] = np.roll(values[changed], 1)
    genes = [f"g{i:05}" for i in range(40) if i != dropped]
    lines = listed(plain, build(tmp_path / "other.h5", np.delete(values, dropped, 0), genes=genes))
    assert set(lines.Class) == {"input"}
    touched = [lines[["Source", "Target"]].eq(f"g{g:05}").any(axis=1) for g in (changed, dropped)]
    assert touched[0].any() and touched[1].any() and (touched[0] | touched[1]).all()
    for option in (("--preout", "false"), ("--corrmethod", "spearman")):
        lines = listed(plain, build(tmp_path / "other.h5", VALUES, *option))
        assert set(lines.Class) - {"rounding"} == {"input"}


def test_other_clusters_are_a_boundary_and_are_drawn(mixed, tmp_path):
    other = build(tmp_path / "other.h5", VALUES, *MIXTURES, "--crit", "AIC")
    plots = ("--plots", tmp_path / "plots", "--plot-format", "svg", "--max-plots", 4)
    report = diff(mixed, other, *plots)
    assert set(report["found"]) == {
        (c, "cluster-boundary") for c in ("only-a", "only-b", "cluster")
    }
    lines = listed(mixed, other)
    assert report["identical"] + lines.R_A.count() == count(mixed)
    assert report["identical"] + lines.R_B.count() == count(other)
    pairs = lines[["Source", "Target"]].drop_duplicates().values
    assert len(pairs) == report["differing_pairs"]
    for number, path in enumerate(sorted((tmp_path / "plots").iterdir()), 1):
        assert path.name == "{:04}-{}-{}.svg".format(number, *pairs[number - 1])
        words = " ".join(ET.parse(path).getroot().itertext())
        assert "in mixed.h5" in words and "in other.h5" in words and "(edge)" in words
    assert number == 4


def test_an_edge_that_the_other_would_hold_is_not_lost_to_its_threshold(mixed, tmp_path):
    second = build(tmp_path / "b.h5", VALUES, *MIXTURES, "--maxclus", 1)
    assert {cause for _, cause in diff(mixed, second, "--tolerance", 0.2)["found"]} == {
        "cluster-boundary"
    }


def test_names_stay_text_in_lists_and_stay_in_the_folder(tmp_path):
    names = {"genes": ["=cmd()", "../../up"]}
    values = [np.arange(40), np.arange(40) ** 1.5]
    first = build(tmp_path / "a.h5", values, **names)
    second = build(tmp_path / "b.h5", values, "--mincorr", 1, **names)
    lines = listed(first, second, "--plots", tmp_path / "plots")
    assert lines[["Source", "Target"]].values.tolist() == [["../../up", "'=cmd()"]]
    assert [path.name for path in (tmp_path / "plots").iterdir()] == ["0001-.._.._up-_cmd__.png"]
    kincc("extract", "--input", first, "--output", tmp_path / "a.csv")
    assert diff(first, tmp_path / "a.csv", status=0)["identical"] == 1


def test_mistakes_get_a_remedy_and_harm_nothing(plain, mixed, tmp_path):
    before = plain.read_bytes()
    kincc("diff", mixed, plain, "--output", plain, status=2)
    assert plain.read_bytes() == before
    for arguments, words in [
        ((plain, mixed, "--allow", "rounding,typo"), "cluster-boundary"),
        ((plain, mixed, "--matrix", plain.with_suffix(".tsv")), "leave out --matrix"),
        ((plain, mixed, "--json", "--output", "-"), "stdout"),
        ((plain, mixed, "--plots", plain), "folder"),
        (("-", "-"), "standard input"),
    ]:
        assert words in kincc("diff", *arguments, status=2).stderr
    assert "/dev/full" in kincc("diff", plain, mixed, "--output", "/dev/full", status=1).stderr
    output = ("--output", tmp_path / "list.tsv")
    assert "absent.h5" in kincc("diff", plain, tmp_path / "absent.h5", *output, status=1).stderr
    assert not list(tmp_path.iterdir())


def kinc(name):
    return shared(f"kinc/outputs/{name}.txt.gz")


@pytest.mark.parametrize("variant", ["opencl", "perm", "rev"])
@pytest.mark.parametrize("configuration", ["none.out.pearson", "gmm.out.spearman"])
def test_kincs_disagreements_with_itself_are_found(configuration, variant):
    table = pd.read_csv(shared("kinc/outputs/self/self-disagreement.tsv.gz"), sep="\t")
    known = table.set_index(["config", "variant"]).loc[configuration, variant]
    folder = "matrix" if "gmm" in configuration else "self"
    genes, ending = ("g200", ".opencl") if variant == "opencl" else (f"g200{variant}", "")
    report = diff(
        kinc(f"{folder}/g200.{configuration}.cmx"),
        kinc(f"self/{genes}.{configuration}{ending}.cmx"),
        *("--matrix-a", kinc("input/g200"), "--matrix-b", kinc(f"input/{genes}")),
        status=int(known.pct_pairs_changed > 0),
    )
    assert (report["a"]["edges"], report["b"]["edges"]) == (known.edges_serial, known.edges_variant)
    assert report["largest_r_change"] == pytest.approx(known.max_dr_same_string, rel=0.02)
    # That table also counts a pair whose strings differ only outside the edge's own samples.
    one_sided = known.pairs_only_serial + known.pairs_only_variant
    changed = report["differing_pairs"] - one_sided
    assert 0.75 * known.shared_pairs_with_different_strings <= changed
    assert changed <= known.shared_pairs_with_different_strings
    assert {cause for _, cause in report["found"]} <= {"rounding", "cluster-boundary"}


def test_kincs_plain_network_differs_only_by_its_rounding(tmp_path):
    network, theirs = tmp_path / "net.h5", kinc("matrix/g1166.none.out.pearson.cmx")
    kincc("similarity", "--input", kinc("input/g1166"), "--output", network, "--minsamp", 25)
    report = diff(network, theirs, "--allow", "rounding,threshold", status=0)
    ours = edges_of(network)
    ours = set(zip(ours["source"], ours["target"], strict=True))
    theirs = set(map(tuple, pd.read_csv(theirs, sep="\t", header=None, usecols=[0, 1]).values))
    assert report["changes"]["only-a"]["threshold"] == len(ours - theirs)
    assert report["changes"]["only-b"]["threshold"] == len(theirs - ours)


@pytest.mark.parametrize(
    ("first", "second", "edges"),
    [
        ("net.text", "net.tidy", 762),
        ("net.text", "net.graphml", 762),
        ("paf.cmx", "net.minimal", 2672),
        ("paf.cmx", "alltests", 2672),
    ],
)
def test_kincs_formats_of_one_network_are_identical(first, second, edges):
    files = [kinc(f"stages/g200.gmm.out.spearman.{name}") for name in (first, second)]
    assert diff(*files, "--matrix", kinc("input/g200"), status=0)["identical"] == edges

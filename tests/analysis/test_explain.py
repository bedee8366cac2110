"""explain agrees with the stored edges, with SciPy, and with what was planted."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from inspected import MIXTURES, build, edges_of, edited, two_conditions
from scipy import stats

from support import kincc

NAMES = ["x", "close", "noise", "flat", "sparse", "<b>&amp;/'", "twin"]


@pytest.fixture(scope="module")
def values():
    random = np.random.default_rng(3)
    x = np.linspace(0, 1, 50)
    values = np.array([x, x, random.random(50), np.full(50, 2), x, -x, 2 * x])
    values[[1, 5]] += 0.1 * random.random((2, 50))
    values[1, :4] = np.nan, 500, 9, -np.inf
    values[4, 10:] = np.nan
    return values.astype(np.float32)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("explain") / "plain.h5"
    return build(path, values, "--maxexpr", 100, "--maxcorr", 0.9999, genes=NAMES)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("explain") / "mixed.h5", two_conditions(10), *MIXTURES)


def explain(network, *genes):
    return json.loads(kincc("explain", network, *genes, "--json").stdout)


def test_each_sample_left_out_has_its_reason(plain, values):
    report = explain(plain, "x", "close")
    statuses = [sample["status"] for sample in report["samples"]]
    assert statuses == ["missing", "out-of-range", "outlier", "missing"] + ["used"] * 46
    exact = stats.pearsonr(*values[:2, 4:].astype(float))[0]
    assert report["clusters"] == [
        {"cluster": 1, "size": 46, "r": pytest.approx(exact, abs=1e-13), "verdict": "edge"}
    ]
    text = kincc("explain", plain, "x", "close").stdout
    assert text.startswith("x and close have 1 edge.")
    assert "Left out: 4 of 50 samples" in text and "s00002" in text and "s00004" not in text
    assert "s00049" in kincc("explain", plain, "x", "close", "--all-samples").stdout


@pytest.mark.parametrize(
    ("gene", "verdicts", "words"),
    [
        ("noise", ["too-weak"], "below 0.5 (--mincorr)"),
        ("twin", ["too-strong"], "above 0.9999 (--maxcorr)"),
        ("flat", ["constant"], "flat has the same value"),
        ("sparse", [], "fewer than 30 (--minsamp)"),
    ],
)
def test_each_reason_for_no_edge(plain, gene, verdicts, words):
    for pair in (("x", gene), (gene, "x")):
        assert [cluster["verdict"] for cluster in explain(plain, *pair)["clusters"]] == verdicts
        text = kincc("explain", plain, *pair).stdout
        assert "have no edge" in text and words in text


@pytest.mark.parametrize("flag", ["--top-n", "--top-k"])
def test_an_edge_that_a_selection_left_out(tmp_path, values, flag):
    network = build(tmp_path / "top.h5", values, flag, 1, genes=NAMES)
    assert explain(network, "x", "twin")["edges"] == 1
    assert explain(network, "close", NAMES[5])["clusters"][0]["verdict"] == "not-selected"
    assert flag in kincc("explain", network, "close", NAMES[5]).stdout


def test_every_pair_of_a_mixture_matches_the_file_and_scipy(mixed):
    edges, split = edges_of(mixed), 0
    for source, target in zip(*np.tril_indices(10, -1), strict=True):
        report = explain(mixed, f"g{target:05}", f"g{source:05}")
        rows = (edges["source"] == source) & (edges["target"] == target)
        kept = [cluster for cluster in report["clusters"] if cluster["verdict"] == "edge"]
        assert [cluster["size"] for cluster in kept] == list(edges["size"][rows])
        for cluster in kept:
            points = [s["values"] for s in report["samples"] if s["cluster"] == cluster["cluster"]]
            assert cluster["r"] == pytest.approx(
                stats.pearsonr(*np.transpose(points))[0], abs=1e-12
            )
        fits = sorted(
            (fit["value"], fit["k"]) for fit in report["fits"] if fit["value"] is not None
        )
        assert fits[0][1] == len(report["clusters"])
        assert report["margin"] == pytest.approx(fits[1][0] - fits[0][0], abs=1e-3)
        split += len(report["clusters"]) > 1
    assert split > 10


def test_the_picture_has_the_clusters_and_keeps_names_as_text(mixed, plain, tmp_path):
    kincc("explain", mixed, "g00000", "g00001", "--plot", tmp_path / "pair.svg")
    words = " ".join(ET.parse(tmp_path / "pair.svg").getroot().itertext())
    for cluster in explain(mixed, "g00000", "g00001")["clusters"]:
        assert f"Cluster {cluster['cluster']}: {cluster['size']} samples" in words
    assert "Chosen: K = 2" in words
    for gene in NAMES[1:]:
        kincc("explain", plain, "x", gene, "--plot", tmp_path / "pair.svg")
        assert gene in list(ET.parse(tmp_path / "pair.svg").getroot().itertext())
    kincc("explain", plain, "x", "close", "--plot", tmp_path / "pair.svg")
    assert "Outlier: 1 sample (1 off the chart)" in (tmp_path / "pair.svg").read_text()
    kincc("explain", mixed, "g00000", "g00001", "--plot", tmp_path / "pair.png")
    assert (tmp_path / "pair.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_disagrees_is_an_error(plain, tmp_path):
    with edited(plain, tmp_path / "bad.h5") as file:
        file["edges/r"][0] = 0.75
    done = kincc("explain", tmp_path / "bad.h5", "x", "close", status=1)
    assert "should have 1 edge" in done.stdout and "verify --full" in done.stderr


def test_mistakes_get_a_remedy(plain, tmp_path):
    assert "did you mean close?" in kincc("explain", plain, "x", "CLOSE", status=1).stderr
    assert "twice" in kincc("explain", plain, "x", "x", status=2).stderr
    plot = ("--plot", tmp_path / "pair.jpg")
    assert ".svg" in kincc("explain", plain, "x", "close", *plot, status=2).stderr
    assert not list(tmp_path.iterdir())

"""Against what KINC 3.4.2 wrote for its rice example."""

import gzip
from collections import defaultdict

import numpy as np
import pytest
from scoring import EIGHT, Edges, digits, read_edges, similarity

import oracle
import workloads
from support import shared

pytestmark = pytest.mark.heavy

KINC_ROUNDING = 1e-4  # its one-pass float32 sums are off by up to 4e-5 on these data
LEAST_AGREEMENT = 0.985
LEAST_AGREEMENT_WITH_OUTLIERS = 0.98
OPTIONS = {"minsamp": 25, "mincorr": 0.5}
PLAIN = [name for name in EIGHT if name.startswith("none")]
MIXTURES = [name for name in EIGHT if name.startswith("gmm")]


def kinc_edges(name):
    with gzip.open(shared(f"kinc/outputs/{name}.cmx.txt.gz"), "rt") as file:
        rows = [row for row in map(str.split, file) if abs(float(row[5])) >= OPTIONS["mincorr"]]
    source, target, cluster = (np.array([int(row[i]) for row in rows]) for i in range(3))
    r = np.array([float(row[5]) for row in rows])
    return Edges(source, target, cluster, r, digits([row[6] for row in rows], 60))


def our_edges(folder, genes, **options):
    matrix = shared(f"kinc/outputs/input/g{genes}.txt.gz")
    return read_edges(similarity(matrix, folder / "net.h5", **OPTIONS, **options))


def strings_by_pair(edges):
    strings = defaultdict(set)
    for pair, string in zip(edges.pairs, edges.strings, strict=True):
        strings[pair].add(string)
    return strings


def agreement(ours, theirs):
    """The share of the pairs that either links, in which both have the same sample strings."""
    ours, theirs = strings_by_pair(ours), strings_by_pair(theirs)
    linked = ours.keys() | theirs.keys()
    share = sum(ours.get(pair) == theirs.get(pair) for pair in linked) / len(linked)
    print(f"{share:.3%} of {len(linked)} linked pairs agree")
    return share


@pytest.mark.parametrize("configuration", PLAIN)
def test_without_mixtures_only_kincs_rounding_differs(tmp_path, configuration):
    theirs = kinc_edges("matrix/g1166." + configuration.replace("-", ".")).keyed()
    ours = our_edges(tmp_path, 1166, **EIGHT[configuration]).keyed()
    common = ours.keys() & theirs.keys()
    assert len(common) > 100_000
    assert max(abs(ours[key] - theirs[key]) for key in common) < KINC_ROUNDING

    values = workloads.read_text(shared("kinc/outputs/input/g1166.txt.gz"))[2].astype(np.float32)
    print(f"{len(common)} edges in common, and {len(ours.keys() ^ theirs.keys())} in only one")
    for key in ours.keys() ^ theirs.keys():
        x, y = values[list(key[:2])][:, digits([key[2]], 60)[0] == oracle.MEMBER]
        r = oracle.scipy_correlation(x, y, EIGHT[configuration]["corrmethod"])
        assert abs(abs(r) - OPTIONS["mincorr"]) < KINC_ROUNDING, key
        assert oracle.within(r, OPTIONS["mincorr"], 1) == (key in ours), key


@pytest.mark.parametrize("configuration", MIXTURES)
def test_the_kinc_model_gives_kincs_clusters_on_200_genes(tmp_path, configuration):
    theirs = kinc_edges("matrix/g200." + configuration.replace("-", "."))
    ours = our_edges(tmp_path, 200, **EIGHT[configuration], gmm_model="kinc")
    least = LEAST_AGREEMENT if EIGHT[configuration]["preout"] else LEAST_AGREEMENT_WITH_OUTLIERS
    assert agreement(ours, theirs) >= least


def test_the_kinc_model_gives_kincs_clusters_on_all_of_rice(tmp_path):
    theirs = kinc_edges("full/g1166.gmm")
    ours = our_edges(tmp_path, 1166, **EIGHT["gmm-out-spearman"], gmm_model="kinc", threads=2)
    assert agreement(ours, theirs) >= LEAST_AGREEMENT

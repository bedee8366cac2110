"""verify passes what similarity wrote, and names what was changed in it."""

import json

import h5py
import numpy as np
import pytest
from inspected import MIXTURES, build, edges_of, edited, two_conditions

from support import kincc, require
from workloads import CONFIGURATIONS


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("verify") / "mixed.h5", two_conditions(), *MIXTURES)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return build(tmp_path_factory.mktemp("verify") / "large.h5", two_conditions(900, 40))


def verify(network, *options, status=0):
    return json.loads(kincc("verify", network, "--json", *options, status=status).stdout)


def linked_pairs(network):
    edges = edges_of(network)
    return len(set(zip(edges["source"], edges["target"], strict=True)))


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_every_configuration_passes_in_full_and_by_sample(tmp_path, configuration):
    options = [*CONFIGURATIONS[configuration], "--minsamp", 15]
    network = build(tmp_path / "net.h5", two_conditions(), *options)
    full, sample = verify(network, "--full"), verify(network, "--pairs", 100)
    assert full["every_pair"] and full["every_checksum"] and not sample["every_pair"]
    assert full["stored_pairs"] == linked_pairs(network) > 0
    assert full["stored_pairs"] + full["absent_pairs"] == 40 * 39 // 2
    assert 0 < sample["stored_pairs"] <= 100 and 0 < sample["absent_pairs"] <= 100


@pytest.mark.parametrize("backend", ["serial", "opencl"])
def test_another_back_end_is_a_witness(mixed, backend):
    require(backend)
    done = kincc("verify", mixed, "--full", "--backend", backend)
    assert f"recomputing on {backend}" in done.stderr
    assert "every pair is right" in done.stdout


def test_a_large_network_is_sampled_by_default(large):
    report = verify(large)
    assert not report["every_pair"]
    assert report["stored_pairs"] == report["absent_pairs"] == 10000


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("r", lambda r: np.nextafter(r, np.float32(0))),
        ("margin", lambda margin: margin + 1),
        ("size", lambda size: size - 1),
        ("clusters", lambda clusters: clusters + 1),
    ],
)
def test_one_changed_value_is_named(mixed, tmp_path, column, change):
    edges = edges_of(mixed)
    alone = np.flatnonzero(edges["clusters"] == 2)[5]
    with edited(mixed, tmp_path / "bad.h5") as file:
        file["edges"][column][alone] = change(edges[column][alone])
    report = verify(tmp_path / "bad.h5", status=1)
    assert "digest" in report["damage"] or column == "clusters"
    (wrong,) = report["first_wrong"]
    assert (wrong["source"], wrong["target"], wrong["kind"]) == (
        f"g{edges['source'][alone]:05}",
        f"g{edges['target'][alone]:05}",
        column,
    )


def test_changed_samples_are_named(mixed, tmp_path):
    with edited(mixed, tmp_path / "bad.h5") as file:
        file["labels/members"][0] = np.roll(file["labels/members"][0], 1)
    report = verify(tmp_path / "bad.h5", status=1)
    assert [wrong["kind"] for wrong in report["first_wrong"]] == ["samples"]


@pytest.mark.parametrize(("mincorr", "kind"), [(0.4, "missing"), (0.6, "extra")])
def test_a_sample_finds_edges_that_are_missing_or_extra(large, tmp_path, mincorr, kind):
    with edited(large, tmp_path / "bad.h5") as file:
        file["options"].attrs.modify("mincorr", mincorr)
    runs = [("--seed", 1, "--threads", 1), ("--seed", 1, "--threads", 3), ("--seed", 2)]
    first, again, other = (verify(tmp_path / "bad.h5", *run, status=1) for run in runs)
    assert {wrong["kind"] for wrong in first["first_wrong"]} == {kind}
    assert first == again
    assert first["first_wrong"] != other["first_wrong"]


def test_full_counts_every_wrong_edge(large, tmp_path):
    with edited(large, tmp_path / "bad.h5") as file:
        r = file["edges/r"][:]
        r[::1000] *= -1
        file["edges/r"][:] = r
    assert verify(tmp_path / "bad.h5", "--full", status=1)["wrong_edges"] == len(r[::1000])


@pytest.mark.parametrize("options", [(), MIXTURES], ids=["plain", "mixtures"])
@pytest.mark.parametrize(("flag", "count"), [("top_n", 90), ("top_k", 3)])
def test_a_selection_is_allowed_for_exactly(tmp_path, options, flag, count):
    values = two_conditions()
    values[30:] = values[:10]  # ties, which names must break
    network = build(tmp_path / "top.h5", values, *options, "--" + flag.replace("_", "-"), count)
    assert verify(network, "--full")["stored_pairs"] == linked_pairs(network)
    assert verify(network, "--pairs", 200)["ok"]
    for step, kind in ((1, "missing"), (-1, "extra")):
        with edited(network, tmp_path / "bad.h5") as file:
            file["options"].attrs.modify(flag, count + step)
        report = verify(tmp_path / "bad.h5", "--full", status=1)
        assert {wrong["kind"] for wrong in report["first_wrong"]} == {kind}


@pytest.mark.parametrize("dataset", ["edges/r", "matrix", "labels/members", "index/source_steps"])
def test_a_flipped_bit_fails_a_checksum(mixed, tmp_path, dataset):
    with h5py.File(mixed) as file:
        chunk = file[dataset].id.get_chunk_info(0)
    data = bytearray(mixed.read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 4
    (tmp_path / "bad.h5").write_bytes(data)
    done = kincc("verify", tmp_path / "bad.h5", status=1)
    assert "Checksums   FAILED" in done.stdout and dataset in done.stdout


@pytest.mark.parametrize(("genes", "mincorr"), [(2, 0), (300, 1)])
def test_the_smallest_and_the_empty_network_pass(tmp_path, genes, mincorr):
    network = build(tmp_path / "net.h5", two_conditions(genes), "--mincorr", mincorr)
    assert verify(network)["stored_pairs"] == 1 - mincorr


def test_what_cannot_be_checked_does_not_pass(mixed, tmp_path):
    (tmp_path / "short.h5").write_bytes(mixed.read_bytes()[:-100])
    for path in (tmp_path / "short.h5", tmp_path / "absent.h5", mixed.with_suffix(".tsv")):
        assert path.name in kincc("verify", path, status=1).stderr
    assert "--full" in kincc("verify", mixed, "--full", "--pairs", 5, status=2).stderr

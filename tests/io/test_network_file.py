"""The network file, as h5py and kincc-network(5) see it, and `kincc info`."""

import json
import shutil
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import xxhash

from support import kincc, write_matrix

STORED = Path(__file__).parent.parent / "stored"
OPTIONS = (
    "clusmethod corrmethod gmm_model crit minsamp minclus maxclus preout postout "
    "minexpr maxexpr mincorr maxcorr top_n top_k"
)
DIGESTED = (
    "genes samples history extra/names matrix edges/source edges/target edges/cluster edges/size "
    "edges/r edges/clusters edges/margin labels/members labels/outliers"
)
GENES = [f"gène {i}" for i in range(220)]


@pytest.fixture(scope="module")
def values():
    random = np.random.default_rng(1)
    made = random.normal(size=(len(GENES), 43)).astype(np.float32)
    made[::2, :20] += 8
    made[random.random(made.shape) < 0.02] = np.nan
    return made


@pytest.fixture(scope="module", params=["none", "gmm"])
def network(request, tmp_path_factory, values):
    folder = tmp_path_factory.mktemp("network")
    matrix = write_matrix(folder / "matrix.tsv", values, GENES)
    flags = "--clusmethod", request.param, "--maxclus", 2, "--minsamp", 10, "--mincorr", 0.05
    kincc("similarity", "--input", matrix, "--output", folder / "net.h5", *flags)
    return folder / "net.h5"


def info(path):
    return json.loads(kincc("info", path, "--json").stdout)


def refusal(path):
    return kincc("extract", "--input", path, "--output", "-", status=1).stderr


def test_h5py_reads_the_names_the_matrix_and_edges_that_numpy_confirms(network, values):
    with h5py.File(network) as net:
        assert list(net["genes"].asstr()) == GENES
        np.testing.assert_array_equal(net["matrix"], values)
        edges = {name: column[:] for name, column in net["edges"].items()}
        members = net["labels/members"][:] if "labels" in net else None
    assert len({len(column) for column in edges.values()}) == 1
    assert len(edges["r"]) > 16384
    assert (edges["source"] > edges["target"]).all()
    order = np.lexsort((edges["cluster"], edges["target"], edges["source"]))
    assert (np.diff(order) == 1).all()
    if members is None:
        return
    rows = np.flatnonzero(edges["clusters"] > 1)
    assert len(rows) == len(members) > 16384
    for row, bits in list(zip(rows, members, strict=True))[::97]:
        used = np.unpackbits(bits, bitorder="little", count=values.shape[1]).astype(bool)
        x, y = values[edges["source"][row], used], values[edges["target"][row], used]
        assert used.sum() == edges["size"][row]
        assert np.corrcoef(x, y)[0, 1] == pytest.approx(edges["r"][row], abs=5e-6)


def test_the_index_is_as_documented(network):
    with h5py.File(network) as net:
        source, target = net["edges/source"][:], net["edges/target"][:]
        index = {name: column[:] for name, column in net["index"].items()}
    for gene in range(len(GENES)):
        begin, end = index["source_offsets"][gene : gene + 2]
        assert list(np.flatnonzero(source == gene)) == list(range(begin, end))
        begin, end = index["target_offsets"][gene : gene + 2]
        steps = index["source_steps"][begin:end]
        assert list(gene + steps.cumsum()) == list(source[target == gene])


def test_the_digest_is_as_documented(network):
    digest = xxhash.xxh3_128_digest

    def chain(hashes):
        state = bytes(16)
        for one in hashes:
            state = digest(state + one)
        return state

    with h5py.File(network) as net:
        described = [net.attrs["spec_version"], net.attrs["origin"]]
        described += [net["options"].attrs[name] for name in OPTIONS.split()]
        hashes = [digest(value.tobytes()) for value in described]
        for data in (net[name] for name in DIGESTED.split() if name in net):
            step = data.chunks[0]
            chunks = (data[row : row + step].tobytes() for row in range(0, len(data), step))
            hashes += [digest(struct.pack("<q", len(data))), chain(map(digest, chunks))]
    assert chain(hashes).hex() == info(network)["digest"]


def test_info_describes_it_and_its_flags_make_it_again(network, tmp_path):
    with h5py.File(network) as net:
        degrees = np.bincount(np.r_[net["edges/source"], net["edges/target"]])
    described = info(network)
    assert (described["genes"], described["samples"]) == (len(GENES), 43)
    assert (described["edges"], described["max_degree"]) == (degrees.sum() // 2, degrees.max())
    assert (described["options"]["mincorr"], described["options"]["maxexpr"]) == (0.05, None)
    flags = kincc("info", network).stdout.split("options")[1].split("bytes")[0].split()
    again = tmp_path / "again.h5"
    kincc("similarity", "--input", network.with_name("matrix.tsv"), "--output", again, *flags)
    assert again.read_bytes() == network.read_bytes()


def test_info_takes_a_matrix_too(network):
    assert info(network.with_name("matrix.tsv"))["genes"] == len(GENES)


def test_a_file_of_format_1_still_opens():
    extracted = kincc("extract", "--input", STORED / "network-1.h5", "--output", "-").stdout
    assert extracted == (STORED / "network-1.tsv").read_text()


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copyfile(STORED / "network-1.h5", tmp_path / "copy.h5"))


def test_a_users_own_additions_are_ignored(copy):
    with h5py.File(copy, "r+") as net:
        net["edges/mine"] = [1, 2, 3]
        net.attrs["note"] = "mine"
    assert info(copy)["digest"] == info(STORED / "network-1.h5")["digest"]


def test_a_later_format_is_refused_by_name(copy):
    with h5py.File(copy, "r+") as net:
        net.attrs.modify("format_version", 3)
    assert "format version 3" in refusal(copy)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("edges/target", 12),
        ("edges/target", -1),
        ("edges/r", 1.5),
        ("edges/r", np.nan),
        ("edges/size", 71),
        ("edges/cluster", 0),
        ("edges/clusters", 65),
        ("index/source_offsets", -1),
        ("index/target_offsets", 1 << 40),
        ("matrix", np.inf),
    ],
)
def test_a_value_out_of_range_is_damage(copy, path, value):
    with h5py.File(copy, "r+") as net:
        net[path][3] = value
    assert f"{copy}: damaged network" in refusal(copy)


@pytest.mark.parametrize("path", ["genes", "matrix", "edges/source", "labels/members"])
def test_a_false_length_is_damage(copy, path):
    with h5py.File(copy, "r+") as net:
        net[path].resize(1 << 30, axis=0)
    assert f"{copy}: damaged network" in refusal(copy)


def test_a_cut_file_is_damaged_and_others_are_not_networks(copy, tmp_path):
    copy.write_bytes(copy.read_bytes()[:-1])
    assert "cut short" in refusal(copy)
    assert "cut short" in kincc("info", copy, status=1).stderr
    with h5py.File(copy, "w") as other:
        other["genes"] = [1]
    assert "not a kincc network" in refusal(copy)
    assert "not a kincc network" in refusal(STORED / "network-1.tsv")
    assert "No such file" in refusal(tmp_path / "absent.h5")
    assert "not a file" in refusal(tmp_path)

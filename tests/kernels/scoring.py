"""Runs kincc on an array, and reads back the edges as a user would."""

from dataclasses import dataclass, fields
from itertools import product

import h5py
import numpy as np

import oracle
from support import kincc, write_matrix

EIGHT = {
    f"{clusters}-{'out' if remove else 'noout'}-{method}": {
        "clusmethod": clusters,
        "corrmethod": method,
        "preout": remove,
        "postout": remove,
    }
    for clusters, remove, method in product(("none", "gmm"), (True, False), ("pearson", "spearman"))
}
DEFAULTS = {
    "clusmethod": "none",
    "corrmethod": "pearson",
    "preout": True,
    "postout": True,
    "minsamp": 30,
    "minexpr": -np.inf,
    "maxexpr": np.inf,
    "mincorr": 0.5,
    "maxcorr": 1,
}


@dataclass
class Edges:
    source: np.ndarray
    target: np.ndarray
    cluster: np.ndarray
    r: np.ndarray
    codes: np.ndarray

    def __len__(self):
        return len(self.r)

    def __getitem__(self, rows):
        return Edges(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def members(self):
        return self.codes == oracle.MEMBER

    @property
    def pairs(self):
        return list(zip(self.source.tolist(), self.target.tolist(), strict=True))

    @property
    def strings(self):
        return [row.tobytes().decode() for row in self.codes + ord("0")]

    def keyed(self):
        """r by (source, target, sample string)."""
        rows = zip(self.pairs, self.strings, self.r.tolist(), strict=True)
        return {(*pair, string): r for pair, string, r in rows}


def as_flags(options):
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        flags.append(flag if value is None else f"{flag}={value}")
    return flags


def digits(strings, samples):
    return np.frombuffer("".join(strings).encode(), np.uint8).reshape(-1, samples) - ord("0")


def similarity(matrix, network, **options):
    flags = as_flags({"backend": "cpu", "threads": 1, **options})
    kincc("similarity", "--input", matrix, "--output", network, *flags)
    return network


def extract(network, **filters):
    """The rows of the text format."""
    text = kincc("extract", "--input", network, "--output", "-", *as_flags(filters)).stdout
    return [line.split("\t") for line in text.splitlines()[1:]]


def read_columns(network, *names):
    with h5py.File(network) as file:
        return [file["edges"][name][:] for name in names]


def read_edges(network):
    """The numbers come from the file itself, and the sample strings from `extract`."""
    names = "source", "target", "cluster", "r", "size"
    source, target, cluster, r, size = read_columns(network, *names)
    with h5py.File(network) as file:
        genes, samples = file["genes"].asstr()[:], len(file["samples"])
    rows = extract(network)
    assert [(row[0], row[1]) for row in rows] == list(
        zip(genes[source], genes[target], strict=True)
    )
    edges = Edges(source, target, cluster, r, digits([row[6] for row in rows], samples))
    np.testing.assert_array_equal(edges.members.sum(axis=1), size)
    return edges


class Matrix:
    """An array, and its text in a folder."""

    def __init__(self, folder, values, genes=None, samples=None):
        self.values = np.asarray(values, np.float32)
        self.genes = genes or [f"g{i:05}" for i in range(self.values.shape[0])]
        self.samples = samples or [f"s{i:05}" for i in range(self.values.shape[1])]
        folder.mkdir(exist_ok=True)
        self.path = write_matrix(folder / "matrix.tsv", self.values, self.genes, self.samples)
        self.network = folder / "net.h5"

    def score(self, **options):
        return read_edges(similarity(self.path, self.network, **options))

    def select(self, rows, columns):
        genes, samples = [self.genes[i] for i in rows], [self.samples[i] for i in columns]
        folder = self.path.parent / "selection"
        return Matrix(folder, self.values[np.ix_(rows, columns)], genes, samples)

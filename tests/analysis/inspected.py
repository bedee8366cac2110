"""Networks for the tests of verify, diff and explain."""

import shutil
from contextlib import contextmanager

import h5py
import numpy as np

from support import kincc, write_matrix

MIXTURES = ("--clusmethod", "gmm", "--minsamp", 15)


def two_conditions(genes=40, samples=60, seed=0):
    """Genes that follow one factor, a third of them shifted in half the samples; a few gaps."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(genes, 1)) * random.normal(size=samples)
    values += 0.6 * random.normal(size=values.shape)
    values[::3, : samples // 2] += 7
    values[random.random(values.shape) < 0.02] = np.nan
    return values.astype(np.float32)


def build(path, values, *options, genes=None, samples=None):
    matrix = write_matrix(path.with_suffix(".tsv"), values, genes, samples)
    kincc("similarity", "--input", matrix, "--output", path, "--threads", 1, *options)
    return path


def edges_of(network):
    """The columns under /edges, as h5py reads them."""
    with h5py.File(network) as file:
        return {name: column[:] for name, column in file["edges"].items()}


@contextmanager
def edited(network, copy):
    """Opens a copy for writing. HDF5 renews the checksums of what is changed."""
    shutil.copy(network, copy)
    with h5py.File(copy, "r+") as file:
        yield file

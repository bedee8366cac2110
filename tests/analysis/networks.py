"""Builds small networks, and reads them back with h5py alone."""

import h5py
import numpy as np
import pandas as pd

from support import kincc, write_matrix

RICE = "kinc/outputs/input/g1166.txt.gz"


def score(matrix, output, *flags):
    """`matrix` is a file, or values that are written beside the output."""
    if isinstance(matrix, np.ndarray):
        matrix = write_matrix(output.with_suffix(".tsv"), matrix)
    kincc("similarity", "--input", matrix, "--output", output, "--backend", "cpu", *flags)
    return output


def edges_of(path):
    with h5py.File(path) as file:
        columns = {name: file["edges"][name][:] for name in file["edges"]}
        names = file["extra/names"].asstr()[:] if "extra/names" in file else []
        columns |= {name: file[f"extra/{i}"][:] for i, name in enumerate(names)}
        genes = file["genes"].asstr()[:]
    edges = pd.DataFrame(columns)
    ends = zip(genes[edges.source], genes[edges.target], strict=True)
    edges["pair"] = [" ".join(sorted(pair)) for pair in ends]
    return edges


def history_of(path):
    with h5py.File(path) as file:
        return list(file["history"].asstr()[:])


def matrix_of(path):
    with h5py.File(path) as file:
        return file["matrix"][:], list(file["genes"].asstr()[:]), list(file["samples"].asstr()[:])


def reordered(network, output, seed=0):
    """The network's matrix as text, with its rows and columns in another order."""
    values, genes, samples = matrix_of(network)
    random = np.random.default_rng(seed)
    rows, columns = random.permutation(len(genes)), random.permutation(len(samples))
    names = [genes[i] for i in rows], [samples[i] for i in columns]
    return write_matrix(output, values[rows][:, columns], *names)

"""Simulated single cells, for tests and benchmarks."""

from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import scipy.sparse

PROGRAM_GENES = 20


def draw(
    random: np.random.Generator,
    cells: int,
    means: Any,
    programs: int = 0,
    dispersion: Any = 0.2,
    shift: Any = None,
) -> Any:
    """Cells by genes, with depths that vary fivefold. The first genes form independent programs."""
    rates = np.outer(5 ** random.uniform(-0.5, 0.5, cells), means)
    activity = random.lognormal(-0.32, 0.8, (cells, programs))
    rates[:, : programs * PROGRAM_GENES] *= np.repeat(activity, PROGRAM_GENES, axis=1)
    if shift is not None:
        rates *= shift
    if np.any(dispersion):
        rates *= random.gamma(1 / dispersion, dispersion, rates.shape)
    return random.poisson(rates).astype(np.float32)


def simulate(cells: int, genes: int, programs: int = 0, **options: Any) -> Any:
    random = np.random.default_rng(1)
    means = random.lognormal(-1.5, 1.5, genes)
    means[: programs * PROGRAM_GENES] = random.lognormal(0, 0.7, programs * PROGRAM_GENES)
    return draw(random, cells, means, programs, **options)


def as_anndata(
    values: Any, layout: Any = scipy.sparse.csr_matrix, **annotations: Any
) -> anndata.AnnData:
    cells, genes = values.shape
    return anndata.AnnData(
        layout(values),
        pd.DataFrame(annotations, index=[f"c{i}" for i in range(cells)]),
        pd.DataFrame(index=[f"g{i}" for i in range(genes)]),
        dtype=np.float32,
    )


def count_edges(folder: Path, programs: int = 0) -> tuple[int, int]:
    """The edges of a results folder that lie within a program, and all of them."""
    edges = pd.read_csv(folder / "edges.tsv", sep="\t", usecols=["Source", "Target"], dtype=str)
    first, second = (edges[end].str[1:].astype(int) // PROGRAM_GENES for end in edges)
    return int(((first == second) & (first < programs)).sum()), len(edges)

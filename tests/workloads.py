#!/usr/bin/env python3
"""Seeded matrices for the parity tests and the benchmark. Needs only NumPy.

As a program, enlarges a real matrix, or with INPUT as "factors" makes one:
workloads.py INPUT GENES SAMPLES OUTPUT
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

GROWTH_NOISE = 0.25
WHOLE_DIGITS, DECIMALS = 4, 5
BLOCK_CELLS = 1 << 16

# Mixtures or none, outliers removed or kept, Pearson or Spearman.
CONFIGURATIONS = {
    f"{clusters}-{outliers}-{method}": [
        *("--clusmethod", clusters, "--corrmethod", method),
        *("--preout", remove, "--postout", remove),
    ]
    for clusters in ("none", "gmm")
    for outliers, remove in (("out", "true"), ("noout", "false"))
    for method in ("pearson", "spearman")
}


def parse_lines(lines: list[str]) -> tuple[list[str], list[str], Matrix]:
    """The genes, samples and values of a tab-separated matrix."""
    header, *rows = (line.split("\t") for line in lines)
    values = np.array([[np.nan if c in ("NA", "") else float(c) for c in row[1:]] for row in rows])
    return [row[0] for row in rows], header[-values.shape[1] :], values


def read_text(path: Path) -> tuple[list[str], list[str], Matrix]:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    return parse_lines(text.splitlines())


def format_rows(values: Matrix) -> list[bytes]:
    """Each row as a tab and "%.5f" for each cell. Unused places hold NUL, and are then dropped."""
    missing = np.isnan(values)
    scaled = np.rint(np.abs(np.where(missing, 0, values)) * 10**DECIMALS)
    if scaled.max() >= 10 ** (WHOLE_DIGITS + DECIMALS):
        raise ValueError(f"values must have at most {WHOLE_DIGITS} digits before the point")
    rest = scaled.astype(np.uint32)
    point = 2 + WHOLE_DIGITS
    text = np.zeros((*values.shape, point + 1 + DECIMALS), np.uint8)
    text[..., 0], text[..., 1], text[..., point] = ord("\t"), (values < 0) * ord("-"), ord(".")
    for place in range(point + DECIMALS, 1, -1):
        if place != point:
            above = rest // 10
            digit = rest - above * 10 + ord("0")
            text[..., place] = digit if place >= point - 1 else digit * (rest > 0)
            rest = above
    text[missing] = np.frombuffer(b"\tNA".ljust(text.shape[-1], b"\0"), np.uint8)
    return [row.tobytes().translate(None, b"\0") for row in text]


def write_text(path: Path, values: Matrix) -> Path:
    genes, samples = values.shape
    step = max(1, BLOCK_CELLS // samples)
    with path.open("wb") as file:
        file.write(b"gene" + b"".join(b"\ts%05d" % i for i in range(samples)) + b"\n")
        for first in range(0, genes, step):
            rows = format_rows(values[first : first + step])
            file.writelines(b"g%06d%b\n" % numbered for numbered in enumerate(rows, first))
    return path


def grow(source: Matrix, genes: int, samples: int) -> Matrix:
    """Repeats rows and columns, with noise so that no two are equal. Gaps stay gaps."""
    grown = np.random.default_rng(1).normal(0, GROWTH_NOISE, (genes, samples))
    wide = source[:, np.arange(samples) % source.shape[1]]
    for first in range(0, genes, len(wide)):
        grown[first : first + len(wide)] += wide[: genes - first]
    return grown


def with_factors(genes: int, samples: int, factors: int = 40) -> Matrix:
    """Genes that load on hidden factors, with as much noise as signal."""
    random = np.random.default_rng(1)
    loadings = random.standard_normal((genes, factors)) / np.sqrt(factors)
    values: Matrix = loadings @ random.standard_normal((factors, samples))
    values += random.standard_normal((genes, samples), dtype=np.float32)
    return values


def varied(genes: int, samples: int, gaps: bool = True, seed: int = 1) -> Matrix:
    """What real matrices hold: modules, modes, skew, ties, zeros, outliers and dead genes."""
    random = np.random.default_rng(seed)
    shape = genes, samples
    factors = random.normal(size=(3, samples))[random.integers(3, size=genes)]
    modes = random.normal(0, 3, (genes, 4)) * (random.random((genes, 1)) < 0.6)
    values: Matrix = random.normal(0, 1.5, (genes, 1)) * factors + random.normal(size=shape)
    values += modes[:, random.choice(4, samples, p=[0.4, 0.3, 0.2, 0.1])]
    values[1::7] = np.round(values[1::7])
    values[3::7] = np.maximum(values[3::7], 0)
    values[5::7] = np.exp(np.minimum(values[5::7] / 2, 8))
    values[::2] += 40 * (random.random(shape) < 0.02)[::2]
    values[2::5] += 1000
    values[10::40] = 7
    values[11::40] = 3 - 2 * values[8::40][: len(values[11::40])]
    if gaps:
        values[random.random(shape) < random.choice([0, 0, 0.03, 0.3], (genes, 1))] = np.nan
        values[13::40] = np.nan
    return values


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    shape = int(sys.argv[2]), int(sys.argv[3])
    if sys.argv[1] == "factors":
        write_text(Path(sys.argv[4]), with_factors(*shape))
    else:
        write_text(Path(sys.argv[4]), grow(read_text(Path(sys.argv[1]))[2], *shape))

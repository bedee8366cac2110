"""Promises 2 to 4 on some genes of every real matrix."""

import functools
import gzip

import numpy as np
import pytest
from promises import assert_promises
from scoring import EIGHT, Matrix

import workloads
from support import kincc, shared

pytestmark = pytest.mark.heavy

GENES = 24
MATRICES = [
    "kinc/outputs/input/g1166.txt.gz",
    "data/bsubtilis.expression.tsv.gz",
    "data/hsmm.fpkm.tsv.gz",
    "data/mouse_liver.tsv.gz",
    "data/tcga_brca348.tsv.gz",
]
EVERY_TWO_CHOICES = [
    "none-out-pearson",
    "none-noout-spearman",
    "gmm-out-spearman",
    "gmm-noout-pearson",
]
OTHER_LAYOUTS = [
    "DERIVED_hsmm_log2_minus_inf.tsv",
    "GSE7765-GPL96_series_matrix.txt.gz",
    "duplicate_symbols_leukemia.txt.gz",
    "featurecounts_yeast.txt",
    "gct13_p100.gct",
    "htseq_merged.counts",
    "mtx_10x/matrix.mtx.gz",
    "nfcore_salmon.merged.gene_tpm.tsv",
    "osg_kinc_gem_trailing_tab.txt",
    "pbmc68k_reduced.h5ad",
    "r_write_csv.csv",
    "r_write_csv2_decimal_comma.csv",
    "r_write_table_space_dupids.txt",
    "scenic_expr_mat.loom",
]


def as_text(name):
    if name in MATRICES:
        return gzip.decompress(shared(name).read_bytes()).decode()
    flags = "--output", "-", "--duplicates", "rename"
    return kincc("convert", "--input", shared(name), *flags).stdout


@functools.cache
def some_genes(name):
    """Half are the richest in distinct values of a larger draw, for the sparse matrices' sake."""
    header, *lines = as_text(name).splitlines()
    drawn = np.random.default_rng(1).permutation(len(lines))[: 8 * GENES]
    chosen = [lines[i] for i in drawn[: GENES // 2]]
    rest = sorted(drawn[GENES // 2 :], key=lambda i: -len(set(lines[i].split("\t"))))
    chosen += [lines[i] for i in rest[: GENES // 2]]
    genes, samples, values = workloads.parse_lines([header, *chosen])
    return values, genes, samples


def check(folder, name, configuration):
    matrix = Matrix(folder, *some_genes(name))
    minsamp = int(np.clip(len(matrix.samples) // 4, 2, 25))
    assert len(assert_promises(matrix, **EIGHT[configuration], minsamp=minsamp, mincorr=0.1)) > 0


@pytest.mark.parametrize("configuration", EIGHT)
@pytest.mark.parametrize("name", MATRICES)
def test_expression_matrices(tmp_path, name, configuration):
    check(tmp_path, name, configuration)


@pytest.mark.parametrize("name", OTHER_LAYOUTS)
def test_matrices_in_other_layouts(tmp_path, name):
    for configuration in EVERY_TWO_CHOICES:
        check(tmp_path, f"data/formats/{name}", configuration)

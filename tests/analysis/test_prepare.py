"""prepare, against NumPy, SciPy, preprocessCore and limma."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from reading import NAN, annotations, read, refusal, run

from support import kincc, shared, write_matrix


def prepare(source, *flags):
    return read(source, *flags, command="prepare")


def in_r(package, expression, matrix, table="/dev/null", shape=None):
    """The value of an expression of the matrix x, as kincc reads it, and the table a."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    script = f"""
        if (!requireNamespace("{package}", quietly = TRUE)) quit(status = 77)
        x <- matrix(readBin(file("stdin", "rb"), "double", {matrix.size}), {len(matrix)})
        x[is.nan(x)] <- NA
        delayedAssign("a", read.delim("{table}"))
        cat(sprintf("%.17g", {package}::{expression}))"""
    # preprocessCore cannot start its threads beside OpenBLAS, so R gets the reference libraries.
    folders = [
        *Path("/usr/lib").glob("*/blas"),
        *Path("/usr/lib").glob("*/lapack"),
        "/usr/lib/R/lib",
    ]
    env = {**os.environ, "R_LD_LIBRARY_PATH": ":".join(map(str, folders))}
    done = subprocess.run(
        ["Rscript", "-e", script],
        env=env,
        input=matrix.astype(float).tobytes("F"),
        capture_output=True,
        check=False,
    )
    if done.returncode == 77:
        pytest.skip(f"R's {package} is not installed")
    assert done.returncode == 0, done.stderr
    words = done.stdout.decode().splitlines()[-1].replace("NA", "nan").split()
    return np.array(words, dtype=float).reshape(shape or matrix.shape, order="F")


def assert_rounds_from(found, exact):
    np.testing.assert_allclose(found, exact, rtol=1.2e-7, atol=1e-9)


@pytest.fixture
def counts():
    random = np.random.default_rng(1)
    values = random.poisson(random.gamma(1, 30, (300, 1)) * random.uniform(0.5, 2, 40)).astype(
        float
    )
    values[:, 5:][random.random((300, 35)) < 0.1] = NAN
    values[7] = NAN
    return values


def test_cpm_and_log2(tmp_path, counts):
    path = write_matrix(tmp_path / "m.tsv", counts)
    assert_rounds_from(prepare(path, "--cpm").values, counts * 1e6 / np.nansum(counts, axis=0))
    assert_rounds_from(prepare(path, "--log2", "--log2-alpha", 1).values, np.log2(counts + 1))
    assert np.array_equal(np.isnan(prepare(path, "--log2").values), ~(counts > 0))


def test_log2_is_correctly_rounded_over_the_whole_range(tmp_path):
    bits = np.random.default_rng(1).integers(1, 0x7F800000, (500, 40), dtype=np.uint32)
    bits[0], bits[1] = np.arange(40) + 0x3F800000 - 20, (np.arange(40) + 100) << 23
    values = bits.view(np.float32)
    found = prepare(write_matrix(tmp_path / "m.tsv", values), "--log2").values
    np.testing.assert_array_equal(found, np.log2(values.astype(np.longdouble)).astype(np.float32))


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--max-missing", 0.25], "acd"),
        (["--max-missing", 0], "ad"),
        (["--min-expression", 0.7], "abcd"),
        (["--min-expression", 2, "--min-samples", 3], "cd"),
        (["--min-expression", 1, "--min-samples", 4, "--min-peak", 3], "cd"),
        (["--min-variance", 0], "bcd"),
        (["--min-variance", 1], "bd"),
        (["--top-variance", 1], "d"),
    ],
)
def test_filters(flags, kept):
    assert prepare(
        "id,w,x,y,z\na,.7,.7,.7,.7\nb,1,3,,\nc,2,3,4,\nd,0,9,9,9\n", *flags
    ).genes == list(kept)


def test_ks_distances_are_scipys(tmp_path, counts):
    counts = np.tile(counts, (8, 1)) - 3
    pool = counts[~np.isnan(counts)]
    distances = np.array(
        [
            scipy.stats.ks_2samp(column[~np.isnan(column)], pool, method="asymp").statistic
            for column in counts.T
        ]
    )
    result = prepare(write_matrix(tmp_path / "m.tsv", counts), "--kstest", "--ks-threshold", 0.06)
    assert 2 < len(result.samples) < 38
    np.testing.assert_array_equal(result.values, counts[:, distances < 0.06])
    said = np.array(re.findall(r"D = (\S+)", result.log), dtype=float)
    np.testing.assert_allclose(said, distances[distances >= 0.06], atol=5.1e-5)


def test_annotations_follow_the_samples_that_stay():
    text = "id,a,b,c\ngroup,x,y,z\ng,1,8,1\nh,2,9,2\n"
    columns = annotations(text, "--kstest", "--ks-threshold", 0.5, command="prepare")[0]
    assert columns == {"sample": ["a", "c"], "group": ["x", "z"]}


def test_quantiles_are_preprocesscores(tmp_path, counts):
    found = prepare(write_matrix(tmp_path / "m.tsv", counts), "--quantile").values
    assert_rounds_from(found, in_r("preprocessCore", "normalize.quantiles(x)", counts))


@pytest.mark.heavy
def test_quantiles_of_real_data_with_gaps():
    path = shared("data/mouse_liver.tsv.gz")
    assert_rounds_from(
        prepare(path, "--quantile").values,
        in_r("preprocessCore", "normalize.quantiles(x)", read(path).values),
    )


@pytest.mark.parametrize(
    ("flags", "design"), [([], "~1"), (["--protect", "group,age"], "~group+age")]
)
def test_batch_removal_is_limmas(tmp_path, counts, flags, design):
    random, table = np.random.default_rng(2), tmp_path / "t.tsv"
    plates = random.choice([2, 7, 10, 11], 40)
    counts[8, plates == 7], counts[9, plates == 11], counts[10, plates != 2], counts[11] = (
        NAN,
        NAN,
        NAN,
        5,
    )
    table.write_text(
        "sample\tplate\tgroup\tage\n"
        + "".join(
            f"s{i:05}\t{plate}\t{random.choice(list('xyz'))}\t{1000 + random.random()}\n"
            for i, plate in enumerate(plates)
        )
    )
    found = prepare(
        write_matrix(tmp_path / "m.tsv", counts), "--amx", table, "--batch", "plate", *flags
    ).values
    call = f"removeBatchEffect(x, a$plate, design = model.matrix({design}, a))"
    assert_rounds_from(found, in_r("limma", call, counts, table))
    assert (found[11] == 5).all()


@pytest.mark.heavy
def test_batch_removal_on_real_data():
    path, table = shared("data/tcga_brca348.tsv.gz"), shared("data/tcga_brca348.annotations.tsv")
    found = prepare(path, "--amx", table, "--batch", "Plate", "--protect", "Cluster").values
    call = "removeBatchEffect(x, a$Plate, design = model.matrix(~Cluster, a))"
    assert_rounds_from(found, in_r("limma", call, read(path).values, table))


def test_the_bytes_are_pinned_for_any_threads_and_maths_library(tmp_path):
    path, table = tmp_path / "m.tsv", tmp_path / "t.tsv"
    write_matrix(
        path, [[(g * 7919 + s * s * 104729) % 1009 for s in range(70)] for g in range(200)]
    )
    table.write_text(
        "sample\tplate\tage\n" + "".join(f"s{s:05}\tp{s % 3}\t{s % 11}\n" for s in range(70))
    )
    first = ["--cpm", "--min-expression", 9900, "--log2", "--kstest"]
    second = [
        "--max-missing",
        0.01,
        "--quantile",
        "--amx",
        table,
        "--batch",
        "plate",
        "--protect",
        "age",
        "--top-variance",
        99,
    ]
    outputs = {run(run(path, *first, command="prepare").stdout, *second, command="prepare").stdout}
    for threads, tunables in [(1, ""), (2, "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"), (7, "")]:
        outputs.add(
            kincc(
                "prepare",
                "--input",
                path,
                "--output",
                "-",
                *first,
                *second,
                "--threads",
                threads,
                env={"GLIBC_TUNABLES": tunables},
                text=False,
            ).stdout
        )
    assert [hashlib.sha256(output).hexdigest()[:16] for output in outputs] == ["cf34cd0a32b7de8a"]


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ([], 2, "at least one step"),
        (["--quantile", "--log2-alpha", 1], 2, "needs --log2"),
        (["--batch", "Plate"], 2, "did you mean 'plate'"),
        (["--batch", "name"], 1, "a term for every sample"),
        (["--batch", "gap"], 1, "missing for d"),
        (["--batch", "plate", "--protect", "site"], 1, "cannot be told"),
        (["--cpm"], 1, "gene 'g' is -4 in sample 'd'"),
        (["--min-expression", 99], 1, "none of the 1 genes"),
        (["--kstest"], 1, "too few samples"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, status, cause):
    text = "id,a,b,c,d\nplate,p,p,q,q\nsite,s,s,t,t\nname,k,l,m,n\ngap,x,x,y,\ng,1,2,3,-4\n"
    assert cause in refusal(text, *flags, command="prepare", status=status)


def test_size_factors_are_those_of_deseq2(tmp_path):
    rng = np.random.default_rng(11)
    counts = rng.poisson(2 ** rng.normal(5, 3, (400, 1)) * rng.lognormal(0, 0.5, (400, 9)))
    expected = in_r("DESeq2", "estimateSizeFactorsForMatrix(x)", counts.astype(float), shape=9)
    scaled = prepare(write_matrix(tmp_path / "m.tsv", counts), "--size-factors")
    np.testing.assert_allclose(scaled.values, counts / expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        (["--covariates", "age"], "covariates = scale(a$age)"),
        (["--covariates", "lab,age,site"], "a$lab, a$site, scale(a$age)"),
        (["--batch", "lab", "--covariates", "city"], "a$lab"),
        (
            ["--batch", "site", "--covariates", "age", "--protect", "lab"],
            "a$site, covariates = scale(a$age), design = model.matrix(~lab, a)",
        ),
    ],
)
def test_covariates_are_removed_as_by_limma(tmp_path, counts, flags, model):
    random, table = np.random.default_rng(3), tmp_path / "t.tsv"
    rows = zip(random.choice(list("xyz"), 40), random.choice(list("pq"), 40), strict=True)
    table.write_text(
        "sample\tlab\tcity\tsite\tage\n"
        + "".join(
            f"s{i:05}\t{lab}\t{'ab'[int(lab == 'x')]}\t{site}\t{20 + 60 * random.random()}\n"
            for i, (lab, site) in enumerate(rows)
        )
    )
    found = prepare(write_matrix(tmp_path / "m.tsv", counts), "--amx", table, *flags).values
    assert_rounds_from(found, in_r("limma", f"removeBatchEffect(x, {model})", counts, table))


SHEET = """sample;type;a<b;dose
a;B cell;x;1.0
b;T, naive;x;2
c;T;y;
d;NA;y;10
e;T;y;1
f;B cell;y;-3
"""


def choose(tmp_path, conditions, status=0):
    (tmp_path / "t.csv").write_text(SHEET)
    flags = [word for condition in conditions for word in ("--samples", condition)]
    matrix = "gene,a,b,c,d,e,f\ng,0,1,2,3,4,5\nh,1,5,2,8,3,4\n"
    flags += ["--amx", tmp_path / "t.csv"]
    return (
        refusal(matrix, *flags, command="prepare", status=status)
        if status
        else prepare(matrix, *flags)
    )


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        (["type=T"], "ce"),
        (["type=T, naive,B cell"], "abf"),
        (["type = T, B cell"], "acef"),
        (["type!=T"], "abf"),
        (["type!=NA"], "abcef"),
        (["type=NA,T"], "cde"),
        (["dose=1"], "ae"),
        (["dose<2"], "aef"),
        (["dose>=2"], "bd"),
        (["dose>-3", "a<b=y"], "de"),
    ],
)
def test_samples_are_chosen(tmp_path, conditions, kept):
    found = choose(tmp_path, conditions)
    assert found.samples == list(kept)
    assert found.values[0].tolist() == ["abcdef".index(sample) for sample in kept]


@pytest.mark.parametrize(
    ("condition", "status", "cause"),
    [
        ("kind=T", 2, "they have type, a<b, dose"),
        ("type=T,NK", 2, "no label 'NK'; it has B cell, T, T, naive"),
        ("type=", 2, "no label ''"),
        ("type", 2, "write COLUMN=LABEL"),
        ("type<3", 2, "'B cell', which is not a number"),
        ("dose<high", 2, "'high' is not a number"),
        ("dose>5", 1, "leaves 1 of 6"),
    ],
)
def test_a_wrong_choice_of_samples_is_explained(tmp_path, condition, status, cause):
    assert cause in choose(tmp_path, [condition], status)

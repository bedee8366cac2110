"""KINC's binary files: both byte orders, and the refusal of damaged and mismatched ones."""

import json
import os
import struct

import numpy as np
import pytest
from kinc_files import SCORE, SET, TEST, edit, encode, load, sh

KINDS = ["emx", "ccm", "cmx", "csm", "cpm"]
EXTRACT = f"run extract {SET} --csm a.csm --mincorr 0 --filter-pvalue gt,-1 --output -"


def test_both_byte_orders_read_the_same(here):
    def outputs():
        lines = [EXTRACT, "run export-emx --input a.emx --output -", "dump a.cpm records"]
        return [sh(here, line).stdout for line in [*lines, "dump a.csm system", "dump a.csm user"]]

    big = outputs()
    for kind in KINDS:
        path = here / f"a.{kind}"
        before = path.read_bytes()
        assert encode(load(path)) == before
        path.write_bytes(encode(load(path), "<"))
        assert path.read_bytes() != before
    assert outputs() == big


@pytest.mark.parametrize("kind", KINDS)
def test_dump_prints_the_metadata(here, kind):
    file = load(here / f"a.{kind}")
    assert json.loads(sh(here, f"dump a.{kind} system").stdout) == file.system
    assert json.loads(sh(here, f"dump a.{kind} user").stdout) == file.user


@pytest.mark.parametrize("kind", KINDS[1:])
def test_dump_prints_the_records(here, kind):
    records = load(here / f"a.{kind}").records
    rows = [line.split("\t") for line in sh(here, f"dump a.{kind} records").stdout.splitlines()]
    assert [tuple(map(int, row[:3])) for row in rows] == [(x, y, k + 1) for x, y, k, _ in records]
    if kind == "ccm":
        values = [list(bytes.fromhex(f"{row[3]}0"[::-1])[::-1]) for row in rows]
    else:
        values = np.array([row[3:] for row in rows], float).astype(records["values"].dtype)
    np.testing.assert_array_equal(values, records["values"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_cut_anywhere_is_refused(here, kind):
    data = (here / f"a.{kind}").read_bytes()
    for length in [0, *np.linspace(8, len(data) - 1, 6).astype(int)]:
        (here / "cut").write_bytes(data[:length])
        assert "interrupted" in sh(here, "dump cut user", 1).stderr


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tail", ["records", "nothing", "empty map"])
def test_what_an_interrupted_run_leaves_is_refused(here, kind, tail):
    path = here / f"a.{kind}"
    file, data = load(path), path.read_bytes()
    start = data.index(file.head + file.records.tobytes())
    head = bytes(8) if kind == "emx" else file.head[:12] + bytes(16) + file.head[28:]
    tails = {"records": file.records.tobytes(), "nothing": b"", "empty map": b"\6" + bytes(4)}
    path.write_bytes(data[:start] + head + tails[tail])
    assert "left by an interrupted KINC run" in sh(here, f"dump a.{kind} user", 1).stderr


def put(field, row, value):
    return lambda file: file.records[field].__setitem__(row, value)


def without(row):
    return lambda file: setattr(file, "records", np.delete(file.records, row))


@pytest.mark.parametrize(
    "name, change, cause",
    [
        ("a.cmx", put("x", -1, 14), "out of range"),
        ("a.cmx", put("y", 0, -1), "out of range"),
        ("a.ccm", put("x", 20, 1), "out of"),
        ("a.csm", put("k", 0, 1), "out of order"),
        ("a.cmx", put("values", 3, np.nan), "no correlation from -1 to 1"),
        ("a.ccm", put("values", 3, 0x13), "unknown sample code"),
        ("a.cmx", without(-1), "do not belong together"),
        ("a.ccm", without(-1), "do not belong together"),
        ("a.emx", lambda file: file.user["genes"].reverse(), "gene 1 is 'g00013' in one"),
        ("a.emx", lambda file: file.user["samples"].reverse(), "sample 1 is 's00060' in one"),
        ("a.ccm", lambda file: file.user["samples"].pop(), "counts 61 samples and names 60"),
        ("a.csm", lambda file: file.user["Test Names"].pop(), "does not describe test 3"),
    ],
)
def test_damage_is_named_and_the_old_output_stays(here, name, change, cause):
    edit(here / name, change)
    (here / "old").write_text("old")
    before = sorted(os.listdir(here))
    message = sh(here, EXTRACT.replace("output -", "output old"), 1).stderr
    assert cause in message and name in message
    assert (here / "old").read_text() == "old" and sorted(os.listdir(here)) == before


def test_files_of_different_runs_are_refused(here):
    sh(here, f"run similarity {SCORE} --corrmethod pearson --ccm b.ccm --cmx b.cmx")
    sh(here, "run corrpower --ccm-in a.ccm --cmx-in a.cmx --ccm-out p.ccm --cmx-out p.cmx")
    for files, cause in {
        "--ccm a.ccm --cmx b.cmx": "--corrmethod spearman and the other with pearson",
        "--ccm a.ccm --cmx p.cmx": "'Similarity' and the other by 'Filter: Correlation Power'",
        "--ccm p.ccm --cmx p.cmx --csm a.csm": "made from other edges",
        "--ccm a.cmx --cmx a.ccm": "where a .ccm is needed",
        "--ccm a.txt --cmx a.cmx": "not one of KINC's binary files",
    }.items():
        assert cause in sh(here, f"run extract {files} --output -", 1).stderr


def test_a_matrix_imported_again_is_taken_and_one_with_other_values_is_not(here):
    expected = sh(here, EXTRACT).stdout
    edit(here / "a.emx", lambda file: file.system.update(uuid="{another}"))
    assert sh(here, EXTRACT).stdout == expected

    def shuffle(file):
        values = file.records["values"]
        values[~np.isnan(values)] = np.random.default_rng(1).permutation(values[~np.isnan(values)])

    edit(here / "a.emx", shuffle)
    assert "gives another r" in sh(here, f"run cond-test {TEST} --output b.csm", 1).stderr


def test_a_pair_that_kincs_cond_test_skipped_shifts_no_other(here):
    lines = sh(here, EXTRACT).stdout.splitlines()
    edit(here / "a.csm", without(-1))
    done = sh(here, EXTRACT)
    assert done.stdout.splitlines() == lines[:-1] and "no results for 1 edges" in done.stderr


def test_samples_that_kincs_import_dropped_come_from_the_matrix(here, kinc_project):
    (here / "list").write_text(f"2\t1\t1\t1\t61\t0.5\t{'1' * 61}\n")
    sh(
        here,
        "run import-cmx --input list --ccm a.ccm --cmx a.cmx --genes 14 --samples 61 "
        "--maxclusters 5 --corrname any",
    )
    edit(here / "a.ccm", without(0))
    gaps = np.isnan(kinc_project[1][1:3]).any(axis=0)
    codes = sh(here, f"run export-cmx {SET} --output -").stdout.split()[-1]
    assert gaps.any() and codes == "".join(np.where(gaps, "9", "1"))
    assert "--emx" in sh(here, "run export-cmx --ccm a.ccm --cmx a.cmx --output -", 1).stderr


def test_deep_metadata_and_huge_counts_are_refused(here):
    start = (here / "a.emx").read_bytes()[:42]
    for rest, cause in {
        struct.pack(">BI", 5, 1) * 100_000: "too many levels",
        struct.pack(">BI", 5, 2**32 - 1): "ends early",
    }.items():
        (here / "bad").write_bytes(start + rest)
        assert cause in sh(here, "dump bad user", 1).stderr

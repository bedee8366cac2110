"""convert, between KINC's files and networks."""

import json
import shutil

import h5py
import numpy as np
import pytest
from kinc_files import SET, load, sh

from support import shared

BACK = "convert --input net.h5 --emx b.emx --ccm b.ccm --cmx b.cmx"


def same_records(first, second):
    return load(first).records.tobytes() == load(second).records.tobytes()


@pytest.mark.parametrize("stem", ["g30.gmm", "g30.gmm.paf", "g30.none", "g30.none.paf"])
def test_kincs_own_files_go_in_and_come_out_the_same(tmp_path, stem):
    kinds = ["ccm", "cmx", "csm"] if "paf" in stem else ["ccm", "cmx"]
    for name, kind in [("g30", "emx"), *((stem, kind) for kind in kinds)]:
        shutil.copyfile(shared(f"kinc/outputs/tiny/{name}.{kind}"), tmp_path / f"a.{kind}")
    tests = "--csm {}.csm" if "csm" in kinds else ""
    assert (
        "warning" not in sh(tmp_path, f"convert {SET} {tests.format('a')} --output net.h5").stderr
    )
    with h5py.File(tmp_path / "net.h5") as net:
        assert net.attrs["origin"] == b"imported" and net["options"].attrs["minsamp"] == 25
        assert net["options"].attrs["clusmethod"].decode() in stem
    assert "imported from KINC" in sh(tmp_path, "verify net.h5").stdout
    listed = sh(tmp_path, f"run extract {SET} --mincorr 0 --output -").stdout.splitlines()
    native = sh(tmp_path, "extract --input net.h5 --output -").stdout.splitlines()
    assert [line.split("\t")[:7] for line in native] == [line.split("\t") for line in listed]

    sh(tmp_path, f"{BACK} {tests.format('b')}")
    for kind in ("emx", "ccm", "cmx"):
        assert same_records(tmp_path / f"a.{kind}", tmp_path / f"b.{kind}")
    if tests:
        line = f"run extract {SET} --csm a.csm --mincorr 0 --filter-pvalue gt,-1 --output -"
        assert sh(tmp_path, line.replace(" a.", " b.")).stdout == sh(tmp_path, line).stdout


def test_a_network_goes_out_and_comes_back_marked_as_imported(here):
    sh(
        here,
        "similarity --input a.txt --output net.h5 --clusmethod gmm --minsamp 12 "
        "--minexpr -1.5 --mincorr 0.3",
    )
    sh(here, BACK)
    sh(here, "convert --emx b.emx --ccm b.ccm --cmx b.cmx --output again.h5")
    first, second = (
        [
            line.split("\t")
            for line in sh(here, f"extract --input {name} --output -").stdout.splitlines()
        ]
        for name in ("net.h5", "again.h5")
    )
    assert set("".join(row[6] for row in first[1:])) == set("016789")
    assert [row[:4] + row[5:] for row in first] == [row[:4] + row[5:] for row in second]
    before, after = (
        json.loads(sh(here, f"info {name} --json").stdout) for name in ("net.h5", "again.h5")
    )
    assert before["options"] == after["options"] and after["origin"] == "imported"
    sh(here, "diff net.h5 again.h5")


def test_members_are_kept_where_the_options_are_not_known(here):
    sh(here, "run similarity --input a.emx --ccm a.ccm --cmx a.cmx --minexpr -1 --minsamp 9")
    sh(here, f"run export-cmx {SET} --output list")
    sh(
        here,
        "run import-cmx --input list --ccm a.ccm --cmx a.cmx --genes 14 --samples 61 "
        "--maxclusters 1 --corrname pearson",
    )
    assert "6 and 7 become 8" in sh(here, f"convert {SET} --output net.h5").stderr
    native = sh(here, "extract --input net.h5 --output -").stdout.splitlines()[1:]
    listed = (here / "list").read_text().splitlines()
    expected = [line.split()[6].replace("6", "8").replace("7", "8") for line in listed]
    assert [line.split()[6] for line in native] == expected


def test_a_matrix_alone_goes_both_ways(here, kinc_project):
    sh(here, "convert --input a.emx --output b.tsv")
    sh(here, "convert --input b.tsv --output b.emx")
    np.testing.assert_array_equal(load(here / "b.emx").records["values"], kinc_project[1])
    assert load(here / "b.emx").user == load(here / "a.emx").user


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--input a.cmx --output net.h5", "several files"),
        ("--ccm a.ccm --cmx a.cmx --output net.h5", "several files"),
        ("--input a.txt --output b.cmx", "several files"),
        (f"{SET} --output a.cmx", "several files"),
        (f"{SET} --input a.txt --output net.h5", "several files"),
        ("--input a.txt --ccm b --cmx b", "same file"),
    ],
)
def test_wrong_usage(here, flags, cause):
    assert cause in sh(here, f"convert {flags}", 2).stderr


@pytest.mark.parametrize(
    "line", ["info a.cmx", "network --input a.emx --output o", "rmt --input a.cmx"]
)
def test_a_native_command_points_kincs_files_to_convert(tmp_path, line):
    for name in ("g30.emx", "g30.gmm.cmx"):
        shutil.copyfile(shared(f"kinc/outputs/tiny/{name}"), tmp_path / f"a{name[-4:]}")
    assert "kincc convert" in sh(tmp_path, line, status=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        "rank --output o.h5",
        "extract --output o.tsv --filter-qvalue 0.05",
        "modules --output o --condition Treatment,Heat",
    ],
)
def test_imported_tests_are_not_taken_for_ones_with_q_values(tmp_path, line):
    for name in ("g30.emx", "g30.gmm.paf.ccm", "g30.gmm.paf.cmx", "g30.gmm.paf.csm"):
        shutil.copyfile(shared(f"kinc/outputs/tiny/{name}"), tmp_path / f"a{name[-4:]}")
    shutil.copyfile(shared("kinc/outputs/input/annotations.txt.gz"), tmp_path / "amx.gz")
    sh(tmp_path, f"convert {SET} --csm a.csm --output net.h5")
    assert "no q-values" in sh(tmp_path, f"{line} --input net.h5", status=1).stderr
    sh(tmp_path, "cond-test --input net.h5 --amx amx.gz --output tested.h5")
    sh(tmp_path, f"{line} --input tested.h5")

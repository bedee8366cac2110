"""Which annotations are tested, and as what."""

import re

import numpy as np
import pandas as pd
import pytest
from conditions import write_annotations
from networks import score

from support import kincc, shared

COUNT = 48
EACH = np.arange(COUNT)


def shuffled(values, seed=0):
    return np.random.default_rng(seed).permutation(np.resize(values, COUNT))


CASES = {
    "treated": ([0, 1], "categorical"),
    "dose": ([0.5, 10], "categorical"),
    "hours": ([0, 24, 48], "quantitative"),
    "day": (EACH + 1, "quantitative"),
    "cell number": (EACH * 977 + 5, "quantitative"),
    "Number of pods": (EACH % 9, "quantitative"),
    "flowering_date": (EACH + 120, "quantitative"),
    "lipid": (EACH, "quantitative"),
    "mouse": (["WT", "KO", "HET"], "categorical"),
    "case": ([0, 1], "categorical"),
    "batch": ([1, 2, 3], "categorical"),
    "treatment_id": ([11, 12, 13], "categorical"),
    "MouseID": (EACH + 300, "it is an identifier"),
    "Number": (EACH * 3, "it is an identifier"),
    "patient": (["P1", "P2", "P3", "P4"], "it is an identifier"),
    "animal no.": (EACH // 2, "it is an identifier"),
    "X": (EACH + 1, "it is an identifier"),
    "GEO id": (EACH + 1000, "no label is on 5 samples or more"),
    "notes": (
        [*["ok"] * 6, *(f"note {i}" for i in range(42))],
        "most of its labels are on one sample",
    ),
    "DOB": (["2002-03-22", "2002-04-01"], "it holds dates"),
    "sown": (["3/1/24", "12/11/2024", "31.01.2024"], "it holds dates"),
    "scanned": (["01-Jan-2020 10:15", "Mar 03 2021"], "it holds dates"),
    "Sac_Date": ([20020911, 20020912, 20021001], "it holds dates"),
    "range": (["1-2", "3-4", "5-10"], "categorical"),
}


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    values = np.random.default_rng(0).normal(size=(6, COUNT))
    return score(values, tmp_path_factory.mktemp("types") / "net.h5")


def verdicts(network, table, *flags):
    said = kincc("modules", "--input", network, "--amx", table, "--output", network.parent, *flags)
    pattern = r"^kincc: (.*?): (?:not tested, as (.*)|(categorical|quantitative), )"
    return {name: why or kind for name, why, kind in re.findall(pattern, said.stderr, re.M)}


def test_columns_are_typed_as_a_person_would(network, tmp_path):
    columns = {name: shuffled(case[0], seed) for seed, (name, case) in enumerate(CASES.items())}
    table = write_annotations(tmp_path / "t", **columns)
    assert verdicts(network, table) == {name: case[1] for name, case in CASES.items()}
    flags = (
        "--feat-tests",
        "DOB,treated,Number",
        "--feat-types",
        "treated:quantitative,Number:quantitative",
    )
    assert verdicts(network, table, *flags) == {
        "DOB": "categorical",
        "treated": "quantitative",
        "Number": "quantitative",
    }


def test_columns_that_split_the_samples_alike_are_tested_once(network, tmp_path):
    group, weight = shuffled([0, 1, 2]), shuffled(EACH / 7)
    letters = np.array(list("zyx"))[group]
    nearly = np.where(EACH == 0, "NA", letters)
    columns = {"tissue": np.array(list("abc"))[group], "batch": group, "site": letters}
    table = write_annotations(tmp_path / "t", **columns, nearly=nearly, weight=weight, again=weight)
    assert verdicts(network, table) == {
        "tissue": "categorical",
        "batch": "it splits the samples like tissue",
        "site": "it splits the samples like tissue",
        "nearly": "categorical",
        "weight": "quantitative",
        "again": "it splits the samples like weight",
    }
    assert set(verdicts(network, table, "--feat-tests=tissue,site").values()) == {"categorical"}


def test_a_small_experiment_keeps_its_labels(tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 8))
    network = score(values, tmp_path / "net.h5", "--minsamp", 5)
    table = write_annotations(tmp_path / "t", knockout=[0, 1] * 4, litter=list("aabbccdd"))
    assert verdicts(network, table) == {
        "knockout": "categorical",
        "litter": "no label is on 5 samples or more",
    }


def test_the_mouse_livers_traits(tmp_path):
    matrix = pd.read_csv(shared("data/mouse_liver.tsv.gz"), sep="\t", index_col=0, nrows=5)
    matrix.to_csv(tmp_path / "m.csv")
    network = score(tmp_path / "m.csv", tmp_path / "net.h5")
    found = verdicts(network, shared("data/mouse_liver.ClinicalTraits.csv"))
    assert {name for name, verdict in found.items() if verdict != "quantitative"} == {
        *("Number", "Mouse_ID", "parents", "DOB", "Western_Diet", "Sac_Date"),
        *("Strain", "sex", "comments", "Note"),
    }

"""The tutorial's commands run, and find what it says."""

import os
import subprocess

import pandas as pd
import pytest
from results_report import Report

from support import KINCC, ROOT


@pytest.mark.heavy
def test_the_tutorial(tmp_path):
    lines = (ROOT / "docs/tutorial.md").read_text().splitlines()
    script = "\n".join(line for line in lines if line.startswith("    "))
    settings = {**os.environ, "PATH": f"{KINCC.parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=settings, check=True)

    def table(name):
        return pd.read_csv(tmp_path / name, sep="\t")

    pathway = table("results/modules/enrichment.tsv").groupby("module").set.first()
    assert pathway.value_counts().to_dict() == {f"module{i}": 2 for i in range(1, 7)}
    planted = {("module1", "trait1"), ("module2", "trait2"), ("module6", "condition")}
    for name in "results/modules/associations.tsv", "kept.associations.tsv":
        found = table(name).query("q_value < 0.001")
        assert set(zip(pathway[found.module], found.annotation, strict=True)) == planted
        planted.discard(("module6", "condition"))
    z = table("kept.tsv").set_index("module").z_summary
    assert z[pathway == "module6"].max() < 2 < 10 < z[pathway != "module6"].min()
    candidates = table("candidates.tsv").query("q_value <= 0.05").gene
    truth = table("study.truth.tsv").set_index("gene").module
    assert len(candidates) > 40 and (truth[candidates[:40]] == "module1").all()
    assert (tmp_path / "results/preservation.tsv").read_text() == (
        tmp_path / "kept.tsv"
    ).read_text()
    rows = Report(tmp_path / "results").rows["preservation"][1:]
    there = table("kept.associations.tsv").query("annotation == 'trait1'").set_index("module").r
    module = pathway.index[pathway == "module1"][0]
    row = next(row for row in rows if row[0] == str(module))
    assert (row[2], row[4]) == (f"{z[module]:.1f}", "Strong")
    assert row[5].startswith(f"trait1 (r = {there[module]:.2f}, q = ")

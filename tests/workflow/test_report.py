"""What the report says, and its figures."""

import re
import shlex
import shutil
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from results_report import Report
from scipy.cluster import hierarchy

from support import KINCC, kincc, write_matrix

QUICK = "--backend=cpu", "--threads=1", "--clusmethod=none"
SIZES = [40, 30, 24, 20, 16, 12]
SAMPLES = 60


def table(folder, name):
    return pd.read_csv(folder / name, sep="\t")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The fifth module follows weight, and the third one tissue; some modules resemble others."""
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(1)
    tissue = np.array(["leaf", "root", "seed"])[np.arange(SAMPLES) % 3]
    activity = random.normal(size=(len(SIZES), SAMPLES))
    activity[2] += 2 * (tissue == "root")
    activity[[3, 5]] += 0.5 * activity[[0, 1]]
    values = np.repeat(activity, SIZES, axis=0) + 0.6 * random.normal(size=(sum(SIZES), SAMPLES))
    values = np.r_[values, random.normal(size=(100, SAMPLES)), np.ones((2, SAMPLES))]
    genes = [f"g{i:03}" for i in range(len(values) - 1)] + ["g000"]
    write_matrix(folder / "my matrix.tsv", values, genes)
    sheet = {"tissue": tissue, "weight": activity[4] + 0.3 * random.normal(size=SAMPLES)}
    sheet |= {"born": "2020-01-31", "noise": random.normal(size=SAMPLES)}
    pd.DataFrame(sheet, [f"s{i:05}" for i in range(SAMPLES)]).to_csv(folder / "sheet.csv")
    (folder / "sets.gmt").write_text("\t".join(["second", "the second set", *genes[40:70]]))
    flags = "--amx=sheet.csv", "--gene-sets", "sets.gmt", "--duplicates=first", *QUICK
    kincc("network", "--input", "my matrix.tsv", "--output", "out", *flags, cwd=folder)
    return folder / "out"


def figure(folder, name):
    return ET.parse(folder / f"figures/{name}.svg").getroot()


def texts(svg):
    return [text.text.replace("\u2212", "-") for text in svg.iterfind("{*}text")]


def test_it_leads_with_what_each_module_goes_with_and_its_hubs(study):
    report = Report(study)
    assert list(report.text)[:3] == ["top", "modules", "traits"]
    assert list(report.text).index("conditions") < list(report.text).index("input")
    heading, *rows = report.rows["modules"]
    assert heading == ["Module", "Genes", "Goes with", "Enriched in", "Hubs"]
    assert [row[0] for row in rows[:3]] == ["5", "2", "3"]
    best = (
        table(study, "modules/associations.tsv")
        .query("module == 5 and annotation == 'weight'")
        .iloc[0]
    )
    power = f"{best.q_value:.0e}".replace("e-0", "e-")
    assert rows[0][2].startswith(f"weight (r = {best.r:.2f}, q = {power})")
    assert rows[1][3].startswith("second, the second set (30 genes")
    assert rows[2][2].startswith("tissue = root")
    for row, module in zip(
        sorted(rows), table(study, "modules/modules.tsv").itertuples(), strict=True
    ):
        assert (int(row[1]), row[4].split(", ")) == (module.genes, module.hubs.split(",")[:4])


def test_nothing_only_says_zero(study):
    report = Report(study)
    assert "condition edges" not in report.text["top"]
    assert "None does" in report.text["conditions"] and "conditions" not in report.rows
    assert [row[0] for row in report.rows["input"][1:3]] == ["Constant genes", "Repeated names"]
    assert "Missing values" not in report.text["input"]
    assert "born, as it has only one value" in report.text["input"]


def test_every_figure_is_a_file_that_can_be_read_in_one_column(study):
    drawn = sorted((study / "figures").glob("*.svg"))
    assert len(drawn) == sum(Report(study).figures.values()) > 12
    for path in drawn:
        svg = ET.parse(path).getroot()
        width, height = map(float, svg.get("viewBox").split()[2:])
        pdf = path.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"CreationDate" not in pdf
        points = 86 / 25.4 * 72 / width
        assert min(float(text.get("font-size")) for text in svg.iterfind("{*}text")) * points >= 6
        for text in svg.iterfind("{*}text"):
            assert 0 < float(text.get("x")) < width and 0 < float(text.get("y")) < height, path.name


def test_the_heat_map_has_the_tables_r(study):
    r = table(study, "modules/associations.tsv").dropna(subset="r").set_index("module").r
    drawn = texts(figure(study, "module-traits"))[2:]
    for row in range(len(SIZES)):
        module, *cells = drawn[row * 11 : row * 11 + 11]
        np.testing.assert_allclose(
            [float(cell) for cell in cells[::2]], r[int(module)], atol=0.0051
        )


def test_the_tree_is_scipys(study):
    eigengenes = table(study, "modules/eigengenes.tsv").pivot(index="module", columns="sample")
    joins = hierarchy.linkage(eigengenes, "average", "correlation")
    svg = figure(study, "module-tree")
    ticks = {
        text: float(node.get("x"))
        for text, node in zip(texts(svg), svg.iterfind("{*}text"), strict=True)
    }
    lines = [re.findall(r"[\d.]+", path.get("d")) for path in svg.iterfind("{*}path[@stroke]")]
    upright = [float(line[0]) for line in lines[-3 * len(joins) :][2::3]]
    distances = (ticks["1.00"] - np.array(upright)) / (ticks["1.00"] - ticks["0.00"])
    np.testing.assert_allclose(distances, joins[:, 2], atol=1e-3)


def test_the_components_are_numpys(study):
    values = pd.read_csv(study.parent / "my matrix.tsv", sep="\t", index_col=0)[:-1].to_numpy()
    squares = np.linalg.svd(values - values.mean(1, keepdims=True), compute_uv=False) ** 2
    drawn = texts(figure(study, "sample-components"))
    for number in 1, 2:
        assert (
            f"Component {number} ({squares[number - 1] / squares.sum():.0%} of variance)" in drawn
        )


def test_many_modules_do_not_touch_on_the_map(tmp_path):
    random, sizes = np.random.default_rng(2), [60, 30] + [6] * 160
    values = np.repeat(random.normal(size=(len(sizes), 60)), sizes, axis=0)
    write_matrix(tmp_path / "m.tsv", values + 0.3 * random.normal(size=values.shape))
    flags = "--top-k=5", "--shuffled-pairs=100000", *QUICK
    kincc("network", "--input", tmp_path / "m.tsv", "--output", tmp_path, *flags)
    svg = figure(tmp_path, "module-map")
    x, y, r = np.array(
        [[float(c.get(k)) for k in ("cx", "cy", "r")] for c in svg.iterfind("{*}circle")]
    ).T
    assert len(r) == 150 and {str(module) for module in range(1, 151)} <= set(texts(svg))
    gaps = np.hypot(x - x[:, None], y - y[:, None]) - r - r[:, None]
    assert gaps[np.triu_indices(150, 1)].min() > 0
    assert (x - r).min() > 0 and (x + r).max() < float(svg.get("width"))


def test_the_methods_name_the_inputs_and_what_was_done_to_them(study):
    report = Report(study)
    for words in (
        "my matrix.tsv",
        "sheet.csv",
        "sets.gmt",
        "1 in all, were left out but for the first",
    ):
        assert words in report.text["methods"].split("kincc network")[0]
    reasons = table(study, "left_out.tsv").reason.unique()
    assert len(reasons) == 2 and [row[1] for row in report.rows["methods"][1:]] == list(reasons)


def test_the_command_runs_from_anywhere_and_outdated_figures_go(study, tmp_path):
    folder = shutil.copytree(study.parent, tmp_path / "it's\tnew")
    words = [word.replace(f"{study.parent}/", "") for word in shlex.split(Report(study).command)]
    kincc(*words[1:], cwd=folder)
    command = Report(folder / "out").command
    before = {path.name: path.read_bytes() for path in (folder / "out/figures").iterdir()}
    (folder / "out/figures/module-map.pdf").unlink()
    subprocess.run(["bash", "-c", f'kincc() {{ "{KINCC}" "$@"; }}; {command}'], cwd="/", check=True)
    assert before == {path.name: path.read_bytes() for path in (folder / "out/figures").iterdir()}
    (folder / "out/figures/eigengene-1.svg").write_text("edited")
    kincc(*[word for word in words[1:] if "--amx" not in word], cwd=folder)
    assert [path.name for path in (folder / "out/figures").glob("eigengene*")] == [
        "eigengene-1.svg"
    ]


def test_a_machine_with_no_font_is_told_once(study, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    files = "--input", study / "network.h5", "--output", tmp_path
    said = kincc("network", *files, env={"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}).stderr
    assert said.count("has no font") == 1


def test_an_empty_network_has_only_its_cause_its_input_and_its_methods(tmp_path):
    write_matrix(tmp_path / "m.tsv", np.random.default_rng(0).normal(size=(60, 30)))
    kincc("network", "--input", tmp_path / "m.tsv", "--output", tmp_path, *QUICK)
    report = Report(tmp_path)
    assert list(report.text) == ["top", "input", "steps", "chance", "methods", "files"]
    assert "no stronger than those of shuffled" in report.text["top"]
    assert not re.search(r"\b0\b", report.text["top"].split("genes scored")[1])

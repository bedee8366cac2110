"""KINC's command lines: its flags, chunks and ranks, and the defects that are not copied."""

import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from kinc_files import SCORE, SET, TEST, edit, load, sh
from scipy import stats

from support import KINCC, ROOT, kincc, mpirun, require

ANALYTICS = re.findall(r"^  ([a-z][a-z-]+)  ", kincc("run", "--help").stdout, re.MULTILINE)
STEPS = {
    "similarity": (f"{SCORE} --ccm b.ccm --cmx b.cmx", ["b.ccm", "b.cmx"], "--mincorr 0.4"),
    "corrpower": (
        "--ccm-in a.ccm --cmx-in a.cmx --ccm-out b.ccm --cmx-out b.cmx",
        ["b.ccm", "b.cmx"],
        "--power 0.5",
    ),
    "cond-test": (f"{TEST} --output b.csm", ["b.csm"], "--nan on"),
}
IMPORT = (
    "run import-cmx --input list --ccm b.ccm --cmx b.cmx --genes 14 --maxclusters 2 --corrname r"
)


def take(folder, names):
    contents = [(folder / name).read_bytes() for name in names]
    for name in names:
        (folder / name).unlink()
    return contents


def rows(folder, line):
    return [row.split("\t") for row in sh(folder, f"{line} --output -").stdout.splitlines()]


def test_the_man_page_has_every_flag_of_every_analytic():
    page = (ROOT / "man/kincc-run.1").read_text().replace("\\-", "-")
    assert len(ANALYTICS) == 11
    for analytic in ANALYTICS:
        shown = kincc("help", "run", analytic).stdout
        shown = re.sub(r"In place of KINC's settings:.*?\n\n", "", shown, flags=re.DOTALL)
        section = re.split(r"\n\.S[SH] ", page.split(f"\n.SS {analytic}\n")[1])[0]
        tags = " ".join(re.findall(r"^(--[^\t]*)\t", section, re.MULTILINE))
        assert set(re.findall(r"--[a-z-]+", tags)) == set(re.findall(r"\n  (--[a-z-]+)", shown))


def test_similarity_gives_the_edges_of_the_native_command(here):
    native = SCORE.replace("a.emx", "a.txt")
    sh(here, f"similarity {native} --gmm-model kinc --output net.h5")
    ours, theirs = (
        rows(here, f"run extract {SET} --mincorr 0"),
        rows(here, "extract --input net.h5"),
    )
    assert len(ours) > 30 and any(row[4] == "2" for row in ours)
    assert [row[:4] + row[5:] for row in ours] == [row[:4] + row[5:] for row in theirs]


@pytest.mark.parametrize("analytic", STEPS)
def test_chunks_give_the_same_bytes_and_wrong_ones_are_refused(here, analytic):
    flags, outputs, change = STEPS[analytic]
    done = sh(here, f"run {analytic} {flags}")
    assert sum(f"kincc {analytic} " in line for line in done.stderr.splitlines()) == 1
    whole = take(here, outputs)
    for part in range(3):
        sh(here, f"chunkrun {part} 3 {analytic} {flags} --threads 1")
    assert not (here / outputs[0]).exists()
    assert "flags" in sh(here, f"merge 3 {analytic} {flags} {change}", 1).stderr
    sh(here, f"merge 3 {analytic} {flags}")
    assert take(here, outputs) == whole

    share = here / "chunk1.abd"
    good = share.read_bytes()
    sh(here, f"chunkrun 1 3 {analytic} {flags} {change}")
    for bad in [share.read_bytes(), good[:-9], good[:-9] + bytes([good[-9] ^ 1]) + good[-8:], None]:
        share.write_bytes(bad) if bad else share.unlink()
        assert "chunk1.abd" in sh(here, f"merge 3 {analytic} {flags}", 1).stderr
        assert not (here / outputs[0]).exists()


def test_more_chunks_than_edges_and_a_folder_for_them(here):
    (here / "list").write_text("3\t1\t1\t2\t9\t0.99\t111111111\n" * 2)
    sh(here, f"{IMPORT} --samples 9")
    (here / "shares").mkdir()
    flags = (
        "corrpower --ccm-in b.ccm --cmx-in b.cmx --ccm-out c.ccm --cmx-out c.cmx "
        "--chunkdir shares --chunkpre p --chunkext x"
    )
    for part in range(4):
        sh(here, f"chunkrun {part} 4 {flags}")
    sh(here, f"merge 4 {flags}")
    assert sorted(os.listdir(here / "shares")) == [f"p{part}.x" for part in range(4)]
    assert len(load(here / "c.cmx").records) == 2


@pytest.mark.parametrize("analytic", STEPS)
def test_mpirun_gives_the_same_bytes(here, analytic):
    require("mpirun")
    flags, outputs, _ = STEPS[analytic]
    sh(here, f"run {analytic} {flags}")
    alone = take(here, outputs)
    assert sh(here, f"run {analytic} {flags}", launcher=mpirun(3)).stderr.count("KINC's") == 1
    assert take(here, outputs) == alone


def test_a_bad_input_ends_every_rank(here):
    require("mpirun")
    line = "run similarity --input a.txt --ccm b.ccm --cmx b.cmx"
    assert sh(here, line, 1, launcher=mpirun(2), timeout=60).stderr.count("not one of KINC's") == 1


def test_a_script_runs_through_a_link_named_kinc(here):
    (here / "kinc").symlink_to(KINCC)
    script = f"""
        ./kinc settings set cuda none; ./kinc settings set opencl 0:0; ./kinc settings set threads 4
        ./kinc settings set chunkdir .; ./kinc settings set logging off; ./kinc settings list cuda
        ./kinc settings; ./kinc inject a.emx any.json
        ./kinc run similarity {SCORE} --ccm b.ccm --cmx b.cmx --gsize 4096 --lsize 32 --bsize 0
    """
    done = subprocess.run(
        ["sh", "-ec", script], cwd=here, capture_output=True, text=True, check=True
    )
    assert all(flag in done.stderr for flag in ("--backend", "--threads", "--chunkdir"))
    assert load(here / "b.cmx").records.tobytes() == load(here / "a.cmx").records.tobytes()


@pytest.mark.parametrize(
    "line, cause",
    [
        ("run", "ANALYTIC"),
        ("run similarty", "did you mean similarity"),
        ("chunkrun 2 2 similarity", "I from 0"),
        ("chunkrun 0 2 rmt", "does not run in chunks"),
        ("merge similarity --input a.emx", "kincc merge N ANALYTIC"),
        ("settings set gpu 1", "no setting 'gpu'"),
        ("dump a.emx both", "system, user or records"),
        ("run similarity --input a.emx --ccm b --cmx ./b", "same file"),
        (
            "run corrpower --ccm-in a.ccm --cmx-in a.cmx --ccm-out a.ccm --cmx-out b",
            "also the input",
        ),
        ("run extract --cmx a.cmx --output b", "--ccm is required"),
        ("run rmt --input a.cmx --log b --reduction maxsize", "kincc rmt"),
        (f"run cond-test {TEST},Tim --output b", "no column 'Tim'"),
        (f"run cond-test {TEST} --feat-types Time:real --output b", "COLUMN:categorical"),
        (f"run extract {SET} --csm a.csm --output b --filter-pvalue group,0.1", "names no test"),
        (f"run extract {SET} --csm a.csm --output b --filter-rsquare Group,0.1", "no regression"),
        (f"run extract {SET} --csm a.csm --output b --filter-pvalue Group", "NUMBER"),
    ],
)
def test_wrong_usage_is_explained_and_changes_nothing(here, line, cause):
    before = {path: path.read_bytes() for path in here.iterdir()}
    assert cause in sh(here, line, 2).stderr
    assert {path: path.read_bytes() for path in here.iterdir()} == before


@pytest.mark.parametrize("word", ["FALSE", "0", "''", "no"])
def test_every_spelling_of_false(here, word):
    sh(here, f"run similarity --input a.emx --ccm b.ccm --cmx b.cmx --mincorr 0 --preout {word}")
    listed = rows(here, "run export-cmx --ccm b.ccm --cmx b.cmx")
    assert set("".join(row[6] for row in listed)) == {"1", "9"}


@pytest.mark.parametrize(
    "text, flags, samples",
    [
        ("a b\t c\nx 1  -999 3\ny\t4 5\t-inf\n\n", "--nan -999", ["a", "b", "c"]),
        (
            "id\t7\t8\t9\nx\t1\t0\t3\ny\t4\t5\t0\n",
            "--nan 0 --contains-row-id TRUE",
            ["7", "8", "9"],
        ),
        ("7\t8\t9\t\nx\t1\tNA\t3\ny\t4\t5\tNA\n", "", ["7", "8", "9"]),
        ("Start End Length\nx\t1\tNA\t3\ny\t\t4\t5\tNA\n", "", ["Start", "End", "Length"]),
        ('"a" "b" "a"\n"x" 1 NA 3\n"y" 4 5 NA\n', "", ["a", "b", "a_2"]),
        ("gene,a,b,c\nx,1,?,3\ny,4,5,\n", "--nan ?", ["a", "b", "c"]),
        ("x,1,,3\ny,4,5,\n", "--samples 3", ["0", "1", "2"]),
        ("x\t1\t?\t3\ny\t4\t5\t?\n", "--nan ? --samples 3", ["0", "1", "2"]),
    ],
)
def test_import_emx(tmp_path, text, flags, samples):
    (tmp_path / "m").write_text(text)
    sh(tmp_path, f"run import-emx --input m --output m.emx {flags}")
    emx = load(tmp_path / "m.emx")
    assert emx.user == {"genes": ["x", "y"], "samples": samples}
    np.testing.assert_array_equal(emx.records["values"], [[1, np.nan, 3], [4, 5, np.nan]])


def test_export_emx_reads_back_and_takes_its_flags(here):
    sh(here, "run export-emx --input a.emx --output b.txt --precision 9 --nan ''")
    sh(here, "run import-emx --input b.txt --output b.emx")
    assert load(here / "b.emx").records.tobytes() == load(here / "a.emx").records.tobytes()
    first = load(here / "a.emx").records["values"][0]
    printed = rows(here, "run export-emx --input a.emx --precision 3 --nan gap")[1]
    assert printed[1:] == ["gap" if np.isnan(value) else f"{value:.3g}" for value in first]


def test_an_edge_list_survives_a_round_trip(here):
    sh(here, f"run export-cmx {SET} --output list")
    sh(here, f"{IMPORT} --samples 61 --maxclusters 5")
    for kind in ("ccm", "cmx"):
        assert (
            load(here / f"b.{kind}").records.tobytes() == load(here / f"a.{kind}").records.tobytes()
        )


@pytest.mark.parametrize(
    "line, cause",
    [
        ("2 1 1 1 3 0.5 111", "out of order"),
        ("14 1 1 1 3 0.5 111", "beyond --genes"),
        ("4 4 1 1 3 0.5 111", "above the second's"),
        ("3 1 1 1 3 0.5 111", "more clusters than"),
        ("4 1 1 1 3 1.5 111", "not a correlation"),
        ("4 1 1 1 3 0.5 1111", "4 sample codes"),
        ("4 1 1 1 3 0.5 1E2", "spreadsheet"),
        ("4 1 0.5 111", "4 fields"),
    ],
)
def test_a_bad_edge_list_names_its_line(tmp_path, line, cause):
    (tmp_path / "list").write_text("3 1 1 2 2 0.5 110\n3 1 2 2 1 0.5 001\n" + line)
    message = sh(tmp_path, f"{IMPORT} --samples 3", 1).stderr
    assert "list: line 3" in message and cause in message and os.listdir(tmp_path) == ["list"]


def test_an_empty_network_goes_through_every_step(here):
    sh(here, "run similarity --input a.emx --ccm b.ccm --cmx b.cmx --mincorr 1")
    sh(here, "run corrpower --ccm-in b.ccm --cmx-in b.cmx --ccm-out a.ccm --cmx-out a.cmx")
    sh(here, f"run cond-test {TEST} --output a.csm")
    sh(here, f"run extract {SET} --csm a.csm --format graphml --output empty.xml")
    assert len(ElementTree.parse(here / "empty.xml").find("{*}graph")) == 0
    sh(here, "run powerlaw --input a.cmx --log log")
    assert (here / "log").read_text().startswith("0.990\t0\t0\n")
    sh(here, "run rmt --input a.cmx --log log", 1)
    assert (here / "log").read_text().startswith("0.990\t0\t0\t-1\n")


def test_any_cluster_admits_a_gene_to_the_scans(tmp_path):
    edges = ["1 0 1 2 1 0.1 1", "1 0 2 2 1 -0.9 1", "2 1 1 1 1 0.9 1", "3 2 1 1 1 0.7 1"]
    (tmp_path / "list").write_text("\n".join(edges))
    sh(tmp_path, f"{IMPORT} --samples 1")
    sh(tmp_path, "run powerlaw --input b.cmx --log log --tstart 0.8 --tstep 0.2")
    log = np.loadtxt(tmp_path / "log")
    fit = stats.pearsonr(np.log([1, 2, 3]), np.log([1, 3, 2]))[0]
    np.testing.assert_allclose(log, [[0.8, 2, 1], [0.6, 3, fit]], atol=1e-5)


def test_names_stay_text_and_may_repeat_and_infinity_is_missing(here):
    def change(file):
        file.user["genes"][:3] = ["a<b&c", "twin", "twin"]
        file.records["values"][0, 5] = -np.inf

    edit(here / "a.emx", change)
    assert "1 infinite" in sh(here, f"run similarity {SCORE} --ccm a.ccm --cmx a.cmx").stderr
    edges = rows(here, f"run extract {SET} --mincorr 0")
    assert edges[1][:2] == ["twin", "a<b&c"] and edges[1][6][5] == "9"
    graph = sh(here, f"run extract {SET} --mincorr 0 --format graphml --output -").stdout
    nodes = {node.get("id") for node in ElementTree.fromstring(graph).iterfind(".//{*}node")}
    assert nodes >= {"a<b&c", "twin", "twin_2"}


@pytest.mark.parametrize(
    "flags, passes",
    [
        ("", lambda test, p, r2: p < 1e-3 and not r2 <= 0.3),
        (
            "--filter-pvalue Group,on,0.01",
            lambda test, p, r2: r2 > 0.3 or (test == "Group__on" and p < 0.01),
        ),
        (
            "--filter-pvalue Group,gt,0.1::Group,lt,0.6 --filter-rsquare ''",
            lambda test, p, r2: test != "Time" and 0.1 < p < 0.6,
        ),
        (
            "--filter-pvalue Time,1e-9::0.01 --filter-rsquare Time,lt,0.7",
            lambda test, p, r2: p < 0.01 and not r2 >= 0.7,
        ),
    ],
)
def test_filters(here, flags, passes):
    tidy = f"run extract {SET} --csm a.csm --format tidy --mincorr 0"
    everything = rows(here, f"{tidy} --filter-pvalue gt,-1 --filter-rsquare -1")[1:]
    expected = [row for row in everything if passes(row[7], float(row[8]), float(row[9]))]
    assert 0 < len(expected) < len(everything)
    assert rows(here, f"{tidy} {flags}")[1:] == expected


def test_the_minimal_format_warns_that_it_ignores_the_filters(here):
    done = sh(here, "run extract --cmx a.cmx --csm a.csm --format minimal --mincorr 0 --output -")
    assert "ignores" in done.stderr
    assert len(done.stdout.splitlines()) == 1 + len(load(here / "a.cmx").records)


def test_regressions_and_their_power_match_scipy(here, kinc_project):
    sh(here, f"run cond-test {TEST} --output a.csm --alpha 0.01 --power 0.6")
    results = load(here / "a.csm").records["values"][:, -2:]
    expected = []
    for x, y, *_, codes in rows(here, f"run export-cmx {SET}"):
        time = np.flatnonzero(np.array(list(codes)) == "1")
        gx, gy = kinc_project[1][[int(x), int(y)]][:, time].astype(float)
        residual = np.linalg.lstsq(np.c_[gx**0, gx, gy, gx * gy], time, rcond=None)[1][0]
        fit, freedom = 1 - residual / time.var() / len(time), len(time) - 4
        power = stats.ncf.sf(stats.f.isf(0.01, 3, freedom), 3, freedom, fit * len(time))
        p = stats.f.sf(fit / 3 / (1 - fit) * freedom, 3, freedom)
        expected.append([p, fit] if power >= 0.6 else [np.nan] * 2)
    assert 0 < np.isnan(results).mean() < 1
    np.testing.assert_allclose(results, expected, rtol=1e-9, atol=1e-15)


def test_annotations_in_other_shapes(here):
    expected = load(here / "a.csm").records.tobytes()
    table = [line.split("\t") for line in (here / "amx.txt").read_text().splitlines()]

    def run(flags="", status=0):
        (here / "amx.txt").write_text("".join(f"{g},{s},{t}\r\n" for s, g, t in table))
        return sh(here, f"run cond-test {TEST} --output a.csm --delim , {flags}", status).stderr

    table.append(["stranger", "third", "1"])
    assert "left out 1 rows" in run() and load(here / "a.csm").records.tobytes() == expected
    table[1][1:] = ["NA", "?"]
    assert "Time mixes numbers and words" in run()
    assert load(here / "a.csm").user["Test Names"] == ["Group__on", "Group__off"]
    assert "'?', the Time of s00060" in run("--feat-types Time:quantitative", 1)
    run("--missing ?")
    assert load(here / "a.csm").user["Test Names"] == ["Group__on", "Group__off", "Time"]
    del table[1]
    assert "no row for s00060" in run(status=1)


def test_a_dropped_device_leaves_no_trace(here):
    line = f"run similarity {SCORE} --ccm b.ccm --cmx b.cmx --backend serial,cpu --bsize 3"
    assert "dropped" in sh(here, line, env={"KINCC_FAULT": "serial:error:0"}).stderr
    for kind in ("ccm", "cmx"):
        ours, expected = (load(here / f"{stem}.{kind}") for stem in "ba")
        assert (ours.head, ours.records.tobytes()) == (expected.head, expected.records.tobytes())


@pytest.mark.parametrize("samples", [1, 8, 33, 9001])  # the last takes several batches
def test_any_edge_list_survives_import_shares_and_export(tmp_path, samples):
    random, lines = np.random.default_rng(samples), []
    for x, y in zip(*np.tril_indices(14, -1), strict=True):
        clusters = random.integers(0, 9)
        for k in range(clusters):
            codes = "".join(random.choice(list("016789"), samples))
            r = np.float32(random.uniform(-1, 1) * 10.0 ** -random.integers(0, 9))
            r = np.float32(f"{r:.8g}")
            lines.append(f"{x}\t{y}\t{k + 1}\t{clusters}\t{codes.count('1')}\t{r:.8g}\t{codes}")
    (tmp_path / "list").write_text("\n".join(lines))
    sh(tmp_path, f"{IMPORT} --samples {samples} --maxclusters 8")
    flags = "corrpower --ccm-in b.ccm --cmx-in b.cmx --ccm-out c.ccm --cmx-out c.cmx --power 0"
    for verb in ("chunkrun 0 2", "chunkrun 1 2", "merge 2"):
        sh(tmp_path, f"{verb} {flags}")
    listed = sh(tmp_path, "run export-cmx --ccm c.ccm --cmx c.cmx --output -").stdout
    assert listed.splitlines() == lines


def test_help_on_a_setting_is_the_help_of_settings():
    assert kincc("help", "settings", "set").stdout == kincc("settings", "--help").stdout

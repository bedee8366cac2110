"""similarity in one process: its flags, its report, faulty devices, memory and dry runs."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from runs import SLOWLY, Job, journal_of, report_of, size_of, started, wait_until

import workloads
from support import KINCC, kincc, require, unsanitized, write_matrix


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), 60)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("plain"), 700, 100, ("--mincorr", "0.3"))


def edges_of(path):
    with h5py.File(path) as file:
        columns = (file["edges"][name][:].tolist() for name in ("source", "target", "cluster", "r"))
        return list(zip(*columns, strict=True))


@pytest.mark.parametrize(
    "flags",
    [
        "--threads 5 --bsize 7",
        "--threads 1 --bsize 1000000000 --audit false",
        "--backend cpu,serial,cpu --gsize 4096 --lsize 32",
    ],
)
def test_running_options_do_not_change_the_file(job, tmp_path, flags):
    report = job.check(tmp_path / "net.h5", *flags.split())
    assert sum(worker["pairs"] for worker in report["workers"]) == job.pairs == report["pairs"]
    assert report["borderline"] == job.report["borderline"]
    assert any(w.get("audited_pairs") for w in report["workers"]) == ("--audit" not in flags)
    if "--bsize 7" in flags:
        assert report["workers"][0]["chunks"] >= job.pairs / 7


def test_the_screen_does_not_show(tmp_path):
    require("avx2")
    job = Job(tmp_path, 500, 100, ("--preout", "false", "--mincorr", "0.8"))
    unscreened = job.check(tmp_path / "net.h5", "--no-screen", "--backend", "cpu")
    assert job.report["workers"][0]["screened_out"] > 0 == unscreened["workers"][0]["screened_out"]


def test_the_report_and_the_last_line_tell_of_the_file(job, tmp_path):
    output = tmp_path / "net.h5"
    report = job.check(output)
    info = json.loads(kincc("info", output, "--json").stdout)
    assert (report["edges"], report["digest"]) == (len(edges_of(output)), info["digest"])
    assert report["file_bytes"] == size_of(output)
    assert 0 < report["workers"][0]["useful_seconds"] <= report["workers"][0]["busy_seconds"]
    assert 0 < report["scoring_seconds"] < report["total_seconds"]
    assert "--backend auto chose" in report["log"] and "\r" not in report["log"]
    last = f"1,770 pairs, {report['edges']:,} edges in .* pairs/s, peak memory .* [MG]iB\n$"
    assert re.search(last, report["log"])


def test_borderline_edges_are_settled_and_counted(tmp_path):
    x, y = np.tile([1, 1, -1, -1], 10), np.tile([1, -1, 1, -1], 10)
    matrix = write_matrix(tmp_path / "m.tsv", [x, 3 * x + 4 * y])  # r is 3/5
    for bound, kept in (("0.6", 1), ("0.600000001", 0)):
        kincc("similarity", "--input", matrix, "--output", tmp_path / "n.h5", "--mincorr", bound)
        report = report_of(tmp_path / "n.h5")
        assert (report["edges"], report["borderline"]) == (
            kept,
            {"kept": kept, "dropped": 1 - kept},
        )


def test_a_terminal_gets_a_bar_that_the_last_line_replaces(tmp_path):
    matrix = write_matrix(tmp_path / "m.tsv", workloads.varied(2000, 60))
    words = "similarity", "--input", matrix, "--output", tmp_path / "n.h5", "--clusmethod", "gmm"
    reader, terminal = pty.openpty()
    shown, environment = b"", {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([KINCC, *words, *SLOWLY], stderr=terminal, env=environment) as process:
        os.close(terminal)
        while shown.count(b" left") < 2:
            shown += os.read(reader, 4096)
        process.terminate()
        while b"resume" not in shown:
            shown += os.read(reader, 4096)
    os.close(reader)
    assert re.search(
        rb"\[[#-]{20}\] scored \d+\.\d%, .* left, .* edges\r\x1b\[Kkincc: error", shown
    )


@pytest.mark.parametrize("fault", ["bits:0", "bits:3", "error:3"])
def test_a_faulty_device_is_dropped_and_all_its_work_is_done_again(job, tmp_path, fault):
    flags = "--backend", "serial,cpu", "--bsize", "20", "--threads", "1"
    report = job.check(tmp_path / "net.h5", *flags, env={"KINCC_FAULT": f"cpu:{fault}"})
    good, bad = report["workers"]
    assert (good["dropped"], good["pairs"], bad["dropped"], bad["pairs"]) == (0, job.pairs, 1, 0)
    assert f"warning: {bad['fault']}; it is dropped" in report["log"]
    assert bad["fault"].startswith(bad["device"])


def test_a_run_fails_with_its_last_device_and_keeps_none_of_its_work(job, tmp_path):
    output, flags = tmp_path / "net.h5", ("--backend", "cpu", "--bsize", "200")
    done = job.run(output, *flags, env={"KINCC_FAULT": "cpu:bits:5"}, status=1)
    assert "no device is left" in done.stderr and not output.exists()
    assert job.check(output)["resumed_pairs"] == 0


def test_a_named_device_that_fails_its_test_is_an_error(job, tmp_path):
    faulty = {"KINCC_FAULT": "cpu:start:0"}
    done = job.run(tmp_path / "net.h5", "--backend", "serial,cpu", env=faulty, status=1)
    assert re.search(r"error: cpu \(.*known-answer", done.stderr) and not list(tmp_path.iterdir())


def strongest(edges, count):
    return set(sorted(edges, key=lambda e: (-abs(e[3]), e[1], e[0], e[2]))[:count])


@pytest.mark.parametrize("flag", ["--top-n", "--top-k"])
def test_a_selection_is_exact_however_the_work_is_split(tmp_path, flag):
    noise = np.random.default_rng(1).normal(size=(150, 40))
    words = "similarity", "--input", write_matrix(tmp_path / "m.tsv", noise), "--output"
    kincc(*words, tmp_path / "all.h5", "--mincorr", "0")
    every = edges_of(tmp_path / "all.h5")
    count = 2000 if flag == "--top-n" else 4
    expected = strongest(every, count)
    if flag == "--top-k":
        expected = set().union(
            *(strongest([e for e in every if g in e[:2]], 4) for g in range(150))
        )
    kincc(*words, tmp_path / "top.h5", flag, count, "--backend", "cpu,serial", "--bsize", "99")
    assert set(edges_of(tmp_path / "top.h5")) == expected
    for i in range(3):
        kincc(*words, tmp_path / f"{i}.part", flag, count, "--chunk", f"{i}/3")
    kincc("merge", "--output", tmp_path / "merged.h5", *tmp_path.glob("*.part"))
    assert (tmp_path / "merged.h5").read_bytes() == (tmp_path / "top.h5").read_bytes()


@pytest.mark.parametrize("flags", ["--top-n 40", "--top-n 600", "--top-n 300 --maxcorr 0.4"])
@pytest.mark.parametrize("copies", [1, 20])
def test_top_n_is_screened_by_a_bound_that_loses_no_edge(tmp_path, flags, copies):
    """With copies of each gene, the sample's weakest edge ties with the selection's."""
    noise = np.repeat(np.random.default_rng(2).normal(size=(500 // copies, 40)), copies, axis=0)
    words = "similarity", "--input", write_matrix(tmp_path / "m.tsv", noise), *flags.split()
    whole, screened, merged = (tmp_path / f"{name}.h5" for name in ("whole", "screened", "merged"))
    kincc(*words, "--output", whole, "--no-screen")
    kincc(*words, "--output", screened, "--backend", "cpu")
    for i in range(2):
        kincc(*words, "--output", tmp_path / f"{i}.part", "--chunk", f"{i}/2")
    kincc("merge", "--output", merged, *tmp_path.glob("*.part"))
    assert whole.read_bytes() == screened.read_bytes() == merged.read_bytes()
    require("avx2")
    assert report_of(screened)["workers"][0]["screened_out"] > 0


@unsanitized
def test_opencl_on_the_processor_keeps_to_the_memory(tmp_path):
    require("opencl")
    job = Job(tmp_path, 900, 40, ("--mincorr", "0"))
    output, flags = tmp_path / "net.h5", ("--backend", "opencl", "--max-memory")
    job.run(output, *flags, "4G")  # fills the driver's cache, as compiling takes memory too
    refusal = job.run(output, *flags, "30M", status=1).stderr
    least = int(re.search(r"at least --max-memory (\d+)M", refusal)[1])
    assert job.check(output, *flags, f"{least}M")["peak_memory_bytes"] <= least << 20


def test_pocl_keeps_to_its_share_of_the_cores(job, tmp_path):
    require("opencl")
    counts = []
    for threads in (1, 6):
        flags = "--backend", "opencl", "--threads", threads, "--bsize", "100"
        output = tmp_path / f"{threads}.h5"
        with started(job.words(output, *flags)) as process:
            wait_until(lambda: size_of(journal_of(output)) > 1000, process)  # noqa: B023
            maps = Path(f"/proc/{process.pid}/maps").read_text()
            counts.append(len(os.listdir(f"/proc/{process.pid}/task")))
    if "libpocl" not in maps:
        pytest.skip("the OpenCL driver is not PoCL")
    assert counts[1] >= counts[0] + 5


@unsanitized
@pytest.mark.parametrize(
    "flags", ["--mincorr 0", "--top-k 200", "--top-n 20000", "--mincorr 0 --chunk 0/1"]
)
def test_the_least_memory_that_a_refusal_names_is_enough_and_is_kept_to(tmp_path, flags):
    job = Job(tmp_path, 1800, 30, (*flags.split(), "--threads", "3", "--minsamp", "10"))
    output = tmp_path / "net.h5"
    refusal = job.run(output, "--backend", "cpu", "--max-memory", "1M", status=1).stderr
    least = int(re.search(r"at least --max-memory (\d+)M", refusal)[1])
    job.run(output, "--backend", "cpu", "--max-memory", f"{least * 0.85}M", status=1)
    job.run(output, "--backend", "cpu", "--max-memory", f"{least}M")
    assert report_of(output)["peak_memory_bytes"] <= least << 20
    assert "--chunk" in flags or output.read_bytes() == job.expected


@unsanitized
def test_a_matrix_that_is_itself_too_large_is_measured_without_being_held(tmp_path):
    matrix = tmp_path / "m.tsv"
    with matrix.open("w") as file:
        print("gene", *(f"s{i}" for i in range(2000)), sep="\t", file=file)
        file.writelines(f"g{i}" + "\t1\t2" * 1000 + "\n" for i in range(2000))
    words = "similarity", "--input", matrix, "--output", tmp_path / "n", "--chunk", "1/9999"
    refusal = kincc(*words, "--backend", "cpu", "--max-memory", "1M", status=1).stderr
    least = re.search(r"at least --max-memory (\d+M) .*matrix 15", refusal)[1]
    kincc(*words, "--backend", "cpu", "--max-memory", least)


def test_the_default_memory_follows_the_batch_system(job, tmp_path):
    slurm = {"SLURM_MEM_PER_CPU": "2", "SLURM_CPUS_ON_NODE": "3"}
    assert "Slurm allows 6.0 MiB" in job.run(tmp_path / "net.h5", env=slurm, status=1).stderr


def test_a_dry_run_estimates_names_nothing_and_writes_nothing(plain, tmp_path):
    private = {"TMPDIR": str(tmp_path)}
    text = plain.run(tmp_path / "net.h5", "--dry-run", "--json", env=private).stdout
    plan = json.loads(text)
    assert plan["pairs"] == plain.pairs and plan["workers"][0]["slices"] == 1
    for key in ("edges", "file_bytes"):
        assert 1 / 1.5 < plan["estimate"][key] / plain.report[key] < 1.5
    assert not re.search(rf'g000|s000|matrix\.tsv|net\.h5|"{os.uname().nodename}"', text)
    shown = kincc("similarity", "--input", plain.matrix, "--dry-run", env=private).stdout
    assert "244,650" in shown and re.search(r"time.*\n.*edges.*\n.*disk", shown)
    assert not list(tmp_path.iterdir())


@pytest.mark.heavy
def test_a_dry_run_estimates_the_edges_of_a_job_that_it_only_samples(tmp_path):
    job = Job(tmp_path, 900)
    plan = json.loads(job.run(tmp_path / "n.h5", "--dry-run", "--json", *SLOWLY).stdout)["estimate"]
    assert plan["sampled_pairs"] < job.pairs / 2
    for key in ("edges", "file_bytes"):
        assert 1 / 1.5 < plan[key] / job.report[key] < 1.5


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--mincorr 0.9 --maxcorr 0.8", 2, "--mincorr 0.9 is above --maxcorr 0.8"),
        ("--minclus 4 --maxclus 2", 2, "--minclus 4 is above"),
        ("--top-n 5 --top-k 5", 2, "cannot be combined"),
        ("--backend cpu,gpu", 2, "'gpu' is not one of"),
        ("--backend cpu,", 2, "'' is not one of"),
        ("--chunk 4/4", 2, "the last is 3/4"),
        ("--chunk -1/4", 2, "is not I/N"),
        ("--chunk 1/4x", 2, "is not I/N"),
        ("--chunk 0/0", 2, "is not I/N"),
        ("--json", 2, "--json goes with --dry-run"),
        ("--output -", 2, "must name a file"),
        ("--output .", 2, "must name a file"),
        ("--input old.h5", 2, "the output is also the input"),
        ("--output no/such.h5", 1, "create its folder"),
        ("--input absent.tsv", 1, "absent.tsv"),
        ("--minsamp 61", 1, "too few samples"),
    ],
)
def test_a_mistake_is_named_and_harms_nothing(job, tmp_path, flags, status, message):
    (tmp_path / "old.h5").write_text("precious")
    assert message in job.run("old.h5", *flags.split(), status=status, cwd=tmp_path).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.heavy
def test_pairs_past_2_to_the_32_are_scored_and_stored(tmp_path):
    require("avx2")
    genes = 93_000
    values = np.random.default_rng(1).normal(size=(genes, 30))
    twins = [(5, 2), (70_000, 69_999), (genes - 2, 7), (genes - 1, genes - 3)]
    for source, target in twins:
        values[source] = -values[target]
    matrix, output = workloads.write_text(tmp_path / "m.tsv", values), tmp_path / "n.h5"
    kincc("similarity", "--input", matrix, "--output", output, "--preout=0", "--mincorr=0.99")
    assert edges_of(output) == [(*pair, 1, -1.0) for pair in twins]
    assert report_of(output)["pairs"] == genes * (genes - 1) // 2 > 2**32 + genes

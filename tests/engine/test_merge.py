"""Parts, and their merge."""

import random
import resource
import shutil
import struct

import pytest
from runs import Job, journal_of, report_of

from support import kincc, write_matrix

PARTS = 5


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("job"), 80)
    job.parts = [job.matrix.with_name(f"{i}.part") for i in range(PARTS)]
    for i, part in enumerate(job.parts):
        job.run(part, "--chunk", f"{i}/{PARTS}", "--backend", ("cpu", "serial")[i == 3])
    return job


def refusal(folder, parts):
    output = folder / "old.h5"
    output.write_text("precious")
    before = set(folder.iterdir())
    log = kincc("merge", "--output", output, *parts, status=1).stderr
    assert output.read_text() == "precious" and set(folder.iterdir()) == before
    return log


def test_parts_in_any_order_twice_and_among_their_reports_give_the_single_run(job, tmp_path):
    given = [*job.matrix.parent.glob("*.part*"), job.parts[0], job.parts[2]]
    random.Random(1).shuffle(given)
    kincc("merge", "--output", tmp_path / "net.h5", *given)
    assert (tmp_path / "net.h5").read_bytes() == job.expected
    report = report_of(tmp_path / "net.h5")
    assert all(report[key] == job.report[key] for key in ("edges", "borderline", "digest"))


def test_missing_parts_are_listed_as_slurm_takes_them(job, tmp_path):
    assert refusal(tmp_path, [job.parts[1], tmp_path / "absent"]).endswith("run again: 0,2-4\n")


def test_damage_anywhere_in_a_part_is_found(job, tmp_path):
    chooser, damaged = random.Random(1), tmp_path / "damaged"
    for trial in range(24):
        number = trial % 2
        data = bytearray(job.parts[number].read_bytes())
        at = chooser.choice([chooser.randrange(len(data)), chooser.randrange(216), -trial - 1])
        if trial % 3 == 0:
            del data[at:]
        elif trial == 1:
            data += b"\n"
        else:
            data[at] ^= 1 << chooser.randrange(8)
        damaged.write_bytes(data)
        log = refusal(tmp_path, [damaged, *(p for p in job.parts if p != job.parts[number])])
        assert f"{damaged}: " in log and log.endswith(f"run again: {number}\n")


@pytest.mark.parametrize("difference", ["another matrix", "other options", "another number"])
def test_a_foreign_part_is_named_even_if_it_comes_first(job, tmp_path, difference):
    other = tmp_path / "other.tsv"
    other.write_text(job.matrix.read_text().replace("g00007", "g7"))
    flags = {
        "another matrix": ("--input", other),
        "other options": ("--crit", "BIC"),
        "another number": ("--chunk", "0/6"),
    }
    job.run(tmp_path / "foreign", "--chunk", f"0/{PARTS}", *flags[difference])
    log = refusal(tmp_path, [tmp_path / "foreign", *job.parts[1:]])
    assert "foreign: it does not belong" in log and difference in log and log.endswith("again: 0\n")
    assert "without the files named" in refusal(tmp_path, [*job.parts, tmp_path / "foreign"])


def test_what_is_not_a_part_is_refused(job, tmp_path):
    assert "not a part" in refusal(tmp_path, [job.matrix])
    assert "cannot be read" in refusal(tmp_path, [tmp_path])
    newer = bytearray(job.parts[0].read_bytes())
    struct.pack_into("<I", newer, 8, 3)
    (tmp_path / "newer").write_bytes(newer)
    assert "version 3" in refusal(tmp_path, [tmp_path / "newer"])
    first = shutil.copy(job.parts[0], tmp_path)
    assert "also the input" in kincc("merge", "--output", first, first, status=2).stderr


def test_a_part_that_is_taken_for_a_network_points_to_merge(job, tmp_path):
    job.run(tmp_path / "part", "--chunk", "0/100")
    assert "kincc merge" in kincc("info", tmp_path / "part", status=1).stderr


def test_an_unfinished_part_is_refused_and_then_resumed(tmp_path):
    job, part = Job(tmp_path, 250), tmp_path / "1.part"
    job.run(tmp_path / "0.part", "--chunk", "0/2")
    job.leave_journal(part, "--chunk", "1/2")
    assert not part.exists()
    assert "unfinished (chunk 1/2)" in refusal(tmp_path, [tmp_path / "0.part", journal_of(part)])
    job.run(part, "--chunk", "1/2")
    assert report_of(part)["resumed_pairs"] > 0
    kincc("merge", "--output", tmp_path / "net.h5", *tmp_path.glob("*.part"))
    assert (tmp_path / "net.h5").read_bytes() == job.expected


def test_more_parts_than_descriptors_or_pairs(tmp_path):
    values = [[(i * j * j + j) % 11 for j in range(30)] for i in range(9)]
    words = "similarity", "--input", write_matrix(tmp_path / "m.tsv", values), "--mincorr", "0"
    kincc(*words, "--output", tmp_path / "whole.h5")
    for i in range(40):
        kincc(*words, "--output", tmp_path / f"{i}.part", "--chunk", f"{i}/40", "--backend", "cpu")
    kincc(
        *("merge", "--output", tmp_path / "net.h5", *tmp_path.glob("*.part")),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
    )
    assert (tmp_path / "net.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()

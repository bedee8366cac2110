"""Mistakes get a clear error, and harm no file."""

import resource
import shlex
import subprocess

import pytest

import workloads
from support import kincc, mpirun

EARLIER = b"an earlier network"


@pytest.fixture
def folder(tmp_path):
    workloads.write_text(tmp_path / "matrix.tsv", workloads.varied(300, 40))
    (tmp_path / "net.h5").write_bytes(EARLIER)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run(folder, *flags, **options):
    files = "--input", "matrix.tsv", "--output", "net.h5"
    return kincc("similarity", *files, "--backend", "cpu", *flags, cwd=folder, **options)


def assert_refused(folder, *flags, saying, status=1, **options):
    before = contents(folder)
    done = run(folder, *flags, status=status, **options)
    errors = [line for line in done.stderr.splitlines() if line.startswith("kincc: error")]
    assert len(errors) == 1, done.stderr
    assert all(words in errors[0] for words in saying), errors[0]
    assert done.stdout == ""
    assert contents(folder) == before


def edit_line(folder, number, change):
    path = folder / "matrix.tsv"
    lines = path.read_text().splitlines()
    lines[number - 1] = "\t".join(change(lines[number - 1].split("\t")))
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("line", [5, 301])
@pytest.mark.parametrize("change", [lambda cells: cells[:-3], lambda cells: [*cells, "1", "2"]])
def test_a_ragged_row(folder, line, change):
    edit_line(folder, line, change)
    assert_refused(folder, saying=["matrix.tsv", str(line)])


@pytest.mark.parametrize("line", [2, 177])
@pytest.mark.parametrize("column", [1, 20, 40])
def test_a_word_among_the_numbers(folder, line, column):
    edit_line(folder, line, lambda cells: [*cells[:column], "high", *cells[column + 1 :]])
    assert_refused(folder, saying=["matrix.tsv", str(line), "high"])


@pytest.mark.parametrize("text", ["", "\n\n", "gene\ta\tb\tc\n"])
def test_an_empty_file(folder, text):
    (folder / "matrix.tsv").write_text(text)
    assert_refused(folder, saying=["matrix.tsv"])


def test_no_file(folder):
    (folder / "matrix.tsv").unlink()
    assert_refused(folder, saying=["matrix.tsv", "No such file"])


def test_too_few_samples(folder):
    workloads.write_text(folder / "matrix.tsv", workloads.varied(50, 12))
    assert_refused(folder, saying=["too few samples", "12", "--minsamp"])


@pytest.mark.parametrize(
    "flags",
    [
        "--mincorr 0.9 --maxcorr 0.6",
        "--clusmethod gmm --minclus 4 --maxclus 2",
        "--minexpr 3 --maxexpr 1",
        "--mincorr 1.5",
        "--preout perhaps",
    ],
)
def test_contradictory_flags(folder, flags):
    assert_refused(folder, *flags.split(), saying=flags.split()[-4::2] or [flags[:8]], status=2)


@pytest.mark.parametrize("output", ["matrix.tsv", "./matrix.tsv", "symbolic", "hard"])
def test_an_output_that_is_also_the_input(folder, output):
    (folder / "symbolic").symlink_to("matrix.tsv")
    (folder / "hard").hardlink_to(folder / "matrix.tsv")
    assert_refused(folder, "--output", output, saying=["input"], status=2)


def test_an_output_in_no_folder(folder):
    assert_refused(folder, "--output", "absent/net.h5", saying=["absent", "No such file"])


def test_bad_input_ends_every_rank_with_one_message(folder):
    edit_line(folder, 9, lambda cells: cells[:-3])
    assert_refused(folder, saying=["matrix.tsv", "9"], launcher=mpirun(3))


@pytest.mark.parametrize("share", [0.01, 0.3, 0.7, 0.999])
def test_a_file_size_limit_at_any_stage(folder, share):
    run(folder, "--mincorr", "0", "--output", "whole.h5")
    whole = (folder / "whole.h5").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(whole)),) * 2)

    done = run(folder, "--mincorr", "0", status=1, preexec_fn=limit)
    assert "net.h5" in done.stderr.splitlines()[-1]
    assert (folder / "net.h5").read_bytes() == EARLIER
    run(folder, "--mincorr", "0")
    assert (folder / "net.h5").read_bytes() == whole


def test_a_full_disk(folder):
    """On a small file system that only this test's processes can see."""
    (folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=128k none {shlex.quote(str(folder / 'disk'))}"
    if subprocess.run([*private, mount], capture_output=True, check=False).returncode != 0:
        pytest.skip("this user may not mount a private file system")
    script = f'{mount} && cp net.h5 disk && "$@"; status=$?; cp disk/net.h5 after; exit $status'
    flags = "--mincorr", "0", "--output", "disk/net.h5"
    done = run(folder, *flags, launcher=[*private, script, "sh"], status=1)
    assert "No space left" in done.stderr
    assert (folder / "after").read_bytes() == EARLIER

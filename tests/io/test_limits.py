"""Limits, and outputs that must harm no file."""

import gzip
import resource

import h5py
import pytest
from reading import read, refusal, run

from support import kincc, unsanitized

TEXT = "gene\ta\tb\n" + "".join(f"g{i}\t1\t2\n" for i in range(3000))
MEGABYTE = 1 << 20


def endless(start, piece):
    """Unpacks to 4 GB."""
    return gzip.compress(start) + gzip.compress(piece * (MEGABYTE // len(piece))) * 4096


@unsanitized
@pytest.mark.parametrize(
    ("start", "piece", "cause"),
    [
        (b"", b"x", "limit of 64 MiB"),
        (TEXT.encode(), b"1", "line 3002 is longer than the limit"),
        (TEXT.encode(), b"\n", "limit of 5000000 lines"),
        (b"", b"# \n", "hold no table"),
        (TEXT.encode(), b"g\t1\t2\n", "limit of 2000000 genes"),
        (b"", b"a\t" * 2100000 + b"\n", "limit of 2001000 columns"),
        (TEXT.encode() + b"x" * 5000 + b"\t1\t2\n", b"\n", "limit of 4096 bytes"),
        (
            b"%%MatrixMarket matrix coordinate real general\n9 2000001 0\n",
            b"\n",
            "limit of 2000000 samples",
        ),
        (
            b"%%MatrixMarket matrix coordinate real general\n900000 900000 0\n",
            b"\n",
            "limit of 4000000000 values",
        ),
    ],
    ids=range(9),
)
def test_past_a_limit_it_stops_in_bounded_memory(start, piece, cause):
    def confine():
        resource.setrlimit(resource.RLIMIT_DATA, (500 * MEGABYTE,) * 2)

    data = gzip.compress(piece * 4) if len(piece) > MEGABYTE else endless(start, piece)
    done = kincc(
        "convert",
        "--input",
        "-",
        "--output",
        "-",
        "--threads",
        1,
        input=data,
        text=False,
        status=1,
        preexec_fn=confine,
    )
    assert cause in done.stderr.decode()


def test_an_hdf5_file_cannot_claim_any_size(tmp_path):
    with h5py.File(tmp_path / "m.loom", "w") as file:
        file.create_dataset("matrix", (10**6, 10**6), "f4", chunks=(9, 9))
        file.create_group("row_attrs")
    assert "limit" in refusal(tmp_path / "m.loom")


@pytest.mark.parametrize("name", ["out.tsv", "out.tsv.gz", "out.h5ad"])
def test_a_full_disk_or_bad_input_leaves_the_old_output(tmp_path, name):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    output = tmp_path / name
    run(TEXT, output=output)
    old = output.read_bytes()
    assert read(output).genes[-1] == "g2999"
    done = kincc(
        "convert", "--input", "-", "--output", output, input=TEXT, status=1, preexec_fn=fill_disk
    )
    assert name in done.stderr.splitlines()[-1]
    run(TEXT + "g\n", output=output, status=1)
    assert output.read_bytes() == old
    assert list(tmp_path.iterdir()) == [output]


def test_contradictory_files_and_flags(tmp_path):
    path = tmp_path / "m.tsv"
    path.write_text(TEXT)
    run(path, output=path, status=2)
    run(path, "--output-amx", path, status=2)
    run(path, "--output-amx", f"{tmp_path}/./out", output=tmp_path / "out", status=2)
    run(path, output=tmp_path / "out.xlsx", status=2)
    for flags in (
        ["--layer", "x"],
        ["--sheet", "1"],
        ["--delimiter", "x"],
        ["--id-column", "x"],
        ["--format", "h5ad"],
    ):
        refusal(path, *flags, status=2)
    assert path.read_text() == TEXT
    assert list(tmp_path.iterdir()) == [path]
    assert "check the path" in refusal(tmp_path / "absent")

"""What the tests of matrix files share."""

import csv
import io
from dataclasses import dataclass

import numpy as np

from support import kincc

NAN = float("nan")


@dataclass
class Read:
    genes: list
    samples: list
    values: np.ndarray
    log: str

    def equals(self, genes, samples, values):
        assert (self.genes, self.samples) == (list(genes), list(samples))
        np.testing.assert_array_equal(self.values, np.asarray(values, dtype=np.float32))
        return True


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))


def run(source, *flags, command="convert", output="-", status=0):
    """`source` is a path, or the text or bytes to pipe in."""
    piped = source.encode() if isinstance(source, str) else source
    is_piped = isinstance(piped, bytes)
    return kincc(
        command,
        "--input",
        "-" if is_piped else source,
        "--output",
        output,
        *flags,
        input=piped if is_piped else None,
        text=False,
        status=status,
    )


def read(source, *flags, command="convert"):
    done = run(source, *flags, command=command)
    header, *rows = rows_of(done.stdout.decode())
    assert header[0] == "gene"
    values = [[NAN if cell == "NA" else float(cell) for cell in row[1:]] for row in rows]
    return Read(
        [row[0] for row in rows],
        header[1:],
        np.array(values, dtype=np.float32),
        done.stderr.decode(),
    )


def refusal(source, *flags, command="convert", status=1):
    done = run(source, *flags, command=command, status=status)
    assert done.stdout == b""
    return done.stderr.decode(errors="replace")


def annotations(source, *flags, command="convert"):
    """Each annotation's cells by its name, and the log."""
    done = run(source, "--output-amx", "-", *flags, command=command, output="/dev/null")
    columns = zip(*rows_of(done.stdout.decode()), strict=True)
    return {name: cells for name, *cells in columns}, done.stderr.decode()

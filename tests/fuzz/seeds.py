"""Seeds that kincc itself writes, so that they follow its formats. usage: seeds.py KINCC FOLDER"""

import gzip
import subprocess
import sys
from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"
RUNS = [
    ["--mincorr", "0.3"],
    ["--clusmethod", "gmm", "--corrmethod", "spearman", "--mincorr", "0.3"],
    ["--top-k", "2"],
]


def write_seeds(program: str, folder: Path) -> None:
    def kincc(*arguments: object) -> None:
        subprocess.run([program, *map(str, arguments)], check=True, capture_output=True)

    for target in ("matrix", "journal", "network", "listing"):
        (folder / target).mkdir(parents=True, exist_ok=True)
    matrix = folder / "simulated.tsv"
    kincc(
        "simulate",
        "--output",
        matrix,
        "--genes",
        6,
        "--samples",
        24,
        "--modules",
        1,
        "--module-size",
        4,
        "--specific",
        1,
        "--missing",
        0.05,
    )
    for number, options in enumerate(RUNS):
        run = ["similarity", "--input", matrix, "--backend", "serial", "--minsamp", "5", *options]
        kincc(*run, "--output", folder / "network" / f"{number}.h5")
        kincc(*run, "--output", folder / "journal" / f"{number}.part", "--chunk", "0/1")
    for report in folder.glob("*/*.json"):
        report.unlink()
    for layout in ("text", "tidy", "minimal", "graphml", "csv"):
        kincc(
            "extract",
            "--input",
            folder / "network" / "1.h5",
            "--format",
            layout,
            "--output",
            folder / "listing" / layout,
        )
    text = (CORPUS / "matrix" / "tabs").read_bytes()
    (folder / "matrix" / "gzip").write_bytes(gzip.compress(text))
    (folder / "matrix" / "utf-16").write_bytes(text.decode().encode("utf-16"))
    packed = subprocess.run(["zstd"], input=text, check=True, capture_output=True).stdout
    (folder / "matrix" / "zstd").write_bytes(packed)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))

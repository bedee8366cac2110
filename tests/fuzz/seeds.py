"""Seeds that kincc itself writes, so that they follow its formats. usage: seeds.py KINCC FOLDER"""

import gzip
import subprocess
import sys
from collections.abc import Callable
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
    write_kinc_seeds(kincc, matrix, folder)


def write_kinc_seeds(kincc: Callable[..., None], matrix: Path, folder: Path) -> None:
    """Each of KINC's files alone, and sets of them as targets/kinc.c takes them."""
    (folder / "kinc").mkdir(exist_ok=True)
    emx, ccm, cmx, csm, cpm = (folder / "kinc" / k for k in ("emx", "ccm", "cmx", "csm", "cpm"))
    edges, table = ["--ccm", ccm, "--cmx", cmx], folder / "conditions.tsv"
    samples = matrix.read_text().split("\n")[0].split("\t")[1:]
    table.write_text(
        "s\tA\tB\n" + "".join(f"{s}\t{'xy'[i % 2]}\t{i}\n" for i, s in enumerate(samples))
    )
    kincc("run", "import-emx", "--input", matrix, "--output", emx)
    kincc(
        "run",
        "similarity",
        "--input",
        emx,
        *edges,
        "--clusmethod",
        "gmm",
        "--minsamp",
        5,
        "--backend",
        "serial",
    )
    kincc(
        "run",
        "cond-test",
        "--emx",
        emx,
        *edges,
        "--amx",
        table,
        "--feat-tests",
        "A,B",
        "--output",
        csm,
    )
    kincc("run", "export-cpm", "--emx", emx, "--ccm", ccm, "--cpm", cpm)
    cmx.with_suffix(".run.json").unlink()
    for name, files in {"pair": [ccm, cmx], "all": [emx, ccm, cmx, csm]}.items():
        (folder / "kinc" / name).write_bytes(b"\n@@@@\n".join(f.read_bytes() for f in files))


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))

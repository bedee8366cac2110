"""Times a peer's Pearson correlation: peers.py NumPy|PyTorch [GENES SAMPLES]

Alone it thresholds random genes. With a shape it takes each gene's nearest, among hidden factors.
Prints "rate PAIRS WALL CPU DESCRIPTION", or "absent REASON".
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import workloads

SAMPLES, THRESHOLD, REPEATS, NEAREST = 480, 0.5, 2, 50


def report(work: Callable[[], object], shape: tuple[int, ...], description: str) -> None:
    times = []
    for _ in range(REPEATS):
        wall, cpu = time.monotonic(), time.process_time()
        work()
        times.append((time.monotonic() - wall, time.process_time() - cpu))
    genes, samples = shape
    print("rate", genes * (genes - 1) // 2, *min(times), f"{description}, {genes}x{samples}")


def time_numpy(genes: int = 10_000) -> None:
    values = np.random.default_rng(1).standard_normal((genes, SAMPLES), dtype=np.float32)

    def work() -> object:
        return np.flatnonzero(np.abs(np.corrcoef(values, dtype=np.float32)) >= THRESHOLD)

    report(work, values.shape, f"{np.__version__}, float32 corrcoef and a threshold")


def time_numpy_nearest(genes: int, samples: int, block: int = 1000) -> None:
    values = workloads.with_factors(genes, samples).astype(np.float32)

    def work() -> object:
        unit = values - values.mean(1, keepdims=True)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        last = -NEAREST - 1  # a gene is its own nearest
        return [
            np.argpartition(np.abs(unit[first : first + block] @ unit.T), last)[:, last:].copy()
            for first in range(0, genes, block)
        ]

    report(work, values.shape, f"{np.__version__}, float32 product and partition")


def time_torch(torch: Any, genes: int = 50_000) -> None:
    values = torch.randn(genes, SAMPLES, device="cuda")

    def work() -> object:
        # nonzero takes fewer than 2^31 elements at a time.
        blocks = torch.corrcoef(values).split(20_000)
        return [(block.abs() >= THRESHOLD).nonzero().cpu() for block in blocks]

    work()
    report(work, values.shape, f"{torch.__version__}, corrcoef and a threshold")


def time_torch_nearest(torch: Any, genes: int, samples: int, block: int = 8192) -> None:
    values = torch.from_numpy(workloads.with_factors(genes, samples).astype(np.float32))

    def work() -> object:
        unit = values.cuda()
        unit = torch.nn.functional.normalize(unit - unit.mean(1, keepdim=True))
        best = [(rows @ unit.T).abs_().topk(NEAREST + 1) for rows in unit.split(block)]
        return [torch.cat(part).cpu() for part in zip(*best, strict=True)]

    work()
    report(work, values.shape, f"{torch.__version__}, float32 product and topk, with transfers")


def main(peer: str, shape: list[int]) -> None:
    if peer == "NumPy" and shape:
        time_numpy_nearest(*shape)
    elif peer == "NumPy":
        time_numpy()
    elif not importlib.util.find_spec("torch"):
        print("absent it is not installed")
    elif not (torch := importlib.import_module("torch")).cuda.is_available():
        print("absent it sees no GPU")
    elif shape:
        time_torch_nearest(torch, *shape)
    else:
        time_torch(torch)


if __name__ == "__main__":
    main(sys.argv[1], [int(word) for word in sys.argv[2:]])

"""Times a peer's Pearson correlation and threshold on random genes: peers.py NumPy|PyTorch

Prints "rate PAIRS WALL CPU DESCRIPTION", or "absent REASON".
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable

import numpy as np

SAMPLES, THRESHOLD, REPEATS = 480, 0.5, 2


def report(work: Callable[[], object], genes: int, description: str) -> None:
    times = []
    for _ in range(REPEATS):
        wall, cpu = time.monotonic(), time.process_time()
        work()
        times.append((time.monotonic() - wall, time.process_time() - cpu))
    pairs = genes * (genes - 1) // 2
    print("rate", pairs, *min(times), f"{description}, random {genes}x{SAMPLES}")


def time_numpy(genes: int = 10_000) -> None:
    values = np.random.default_rng(1).standard_normal((genes, SAMPLES), dtype=np.float32)

    def work() -> object:
        return np.flatnonzero(np.abs(np.corrcoef(values, dtype=np.float32)) >= THRESHOLD)

    report(work, genes, f"{np.__version__}, float32 corrcoef and a threshold")


def time_torch(genes: int = 50_000) -> None:
    if not importlib.util.find_spec("torch"):
        print("absent it is not installed")
        return
    torch = importlib.import_module("torch")
    if not torch.cuda.is_available():
        print("absent it sees no GPU")
        return
    values = torch.randn(genes, SAMPLES, device="cuda")

    def work() -> object:
        # nonzero takes fewer than 2^31 elements at a time.
        blocks = torch.corrcoef(values).split(20_000)
        return [(block.abs() >= THRESHOLD).nonzero().cpu() for block in blocks]

    work()
    report(work, genes, f"{torch.__version__}, corrcoef and a threshold")


if __name__ == "__main__":
    if sys.argv[1] == "NumPy":
        time_numpy()
    else:
        time_torch()

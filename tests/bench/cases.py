"""What the benchmark runs, and the rates that kincc aims for."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Input:
    # "rice" as it is; evenly spaced genes of "subtilis"; rice "grown"; "random", or with 5%
    # "gaps"; hidden "factors"; or planted "modules"
    kind: str
    genes: int
    samples: int

    @property
    def name(self) -> str:
        return f"{self.kind} {self.genes}x{self.samples}"

    @property
    def pairs(self) -> int:
        return self.genes * (self.genes - 1) // 2

    def scaled(self, share: float) -> "Input":
        if share == 1:
            return self
        kind = "grown" if self.kind == "rice" else self.kind
        return replace(self, kind=kind, genes=max(2, round(self.genes * share)))


@dataclass(frozen=True)
class Work:
    """A case on one kind of device."""

    input: Input
    peer: str = ""
    times_peer: float = 0
    pairs_a_second: float = 0
    most_seconds: float = 0


@dataclass(frozen=True)
class Case:
    about: str
    flags: str
    judged: str  # "whole", "scoring", or "whole on a core" and else scoring
    cpu: Work
    gpu: Work
    command: str = "similarity"
    only_if_named: bool = False


def grown(genes: int, samples: int) -> Input:
    return Input("grown", genes, samples)


RICE = Input("rice", 1166, 60)
SUBTILIS = Input("subtilis", 4218, 266)
FULL = "--clusmethod gmm --corrmethod spearman --minsamp 25"
KEEP_OUTLIERS = "--preout false --postout false"
QUICK = f"{FULL} --gmm-search quick"
NEAREST = "--top-k 50 --preout false"
FULL_SEARCH = "--gmm-search all"  # kincc as its own peer

CASES = {
    "full": Case(
        "mixtures, Spearman, both outlier passes",
        FULL,
        "whole",
        Work(RICE, "mclust", 715),
        Work(grown(20_000, 60), pairs_a_second=2.6e7),
    ),
    "full-480": Case(
        "the same with 480 samples",
        FULL,
        "whole",
        Work(grown(400, 480)),
        Work(grown(8000, 480), pairs_a_second=4e6),
    ),
    "quick": Case(
        "the full work with the quick search, which is no like-for-like figure against KINC",
        QUICK,
        "whole",
        Work(RICE, FULL_SEARCH, 3),
        Work(grown(20_000, 60), pairs_a_second=1e8),
    ),
    "quick-wide": Case(
        "the same with more samples",
        QUICK,
        "whole",
        Work(replace(SUBTILIS, genes=1055), FULL_SEARCH, 2),
        Work(grown(8000, 480), pairs_a_second=1.2e7),
    ),
    "kinc-model": Case(
        "the same with KINC's mixture model",
        f"{FULL} --gmm-model kinc",
        "whole",
        Work(RICE, "mclust", 220),
        Work(grown(8000, 60)),
    ),
    "spearman": Case(
        "Spearman, outliers removed",
        "--corrmethod spearman --minsamp 25",
        "scoring",
        Work(RICE, "mclust", 26_000),
        Work(grown(20_000, 480), pairs_a_second=1.7e8),
    ),
    "gaps": Case(
        "Pearson, 5% missing, outliers kept",
        KEEP_OUTLIERS,
        "scoring",
        Work(Input("gaps", 10_000, 480), "WGCNA", 15),
        Work(Input("gaps", 50_000, 480)),
    ),
    "complete": Case(
        "Pearson, nothing missing, outliers kept",
        KEEP_OUTLIERS,
        "scoring",
        Work(Input("random", 20_000, 480), "NumPy", 2),
        Work(Input("random", 200_000, 480), "PyTorch", pairs_a_second=1e11),
    ),
    "nearest": Case(
        "each gene's 50 nearest by Pearson, outliers kept",
        NEAREST,
        "whole on a core",
        Work(Input("factors", 10_000, 200), "NumPy", 2.5),
        Work(Input("factors", 50_000, 480), "PyTorch", 1),
    ),
    "nearest-large": Case(
        "the same with more genes",
        NEAREST,
        "whole on a core",
        Work(Input("factors", 30_000, 200), "NumPy"),
        Work(Input("factors", 200_000, 480), "PyTorch", 3),
    ),
    "million": Case(
        "the same with a million genes",
        NEAREST,
        "whole",
        Work(Input("factors", 1_000_000, 100)),
        Work(Input("factors", 1_000_000, 100)),
        only_if_named=True,
    ),
    "network": Case(
        "kincc network with no options, from the file to the report",
        "",
        "whole",
        Work(SUBTILIS, "wgcna-modules", 8),
        Work(Input("modules", 20_000, 480), most_seconds=2.5),
        "network",
    ),
    "network-wide": Case(
        "the same with the samples of a large compendium",
        "",
        "whole",
        Work(Input("modules", 20_000, 17_000)),
        Work(Input("modules", 20_000, 17_000), most_seconds=30),
        "network",
        only_if_named=True,
    ),
    "default": Case(
        "no options: Pearson, outliers removed",
        "",
        "whole",
        Work(grown(5000, 480)),
        Work(grown(20_000, 480)),
    ),
    "dense": Case(
        "every pair is an edge, so writing is the limit",
        "--mincorr 0",
        "whole",
        Work(grown(3000, 60)),
        Work(grown(10_000, 60)),
    ),
    "large": Case(
        "the full work at the size of a genome",
        FULL,
        "whole",
        Work(grown(50_000, 480)),
        Work(grown(50_000, 480)),
        only_if_named=True,
    ),
}

# Each is run as it is, with ten times the pairs, and with ten times the samples.
GROWTH = {
    "growth-full": Case(
        "time at ten times the pairs and the samples: mixtures",
        FULL,
        "scoring",
        Work(grown(80, 1000)),
        Work(grown(1000, 1000)),
    ),
    "growth-default": Case(
        "the same with no options",
        "",
        "scoring",
        Work(grown(1200, 1000)),
        Work(grown(3000, 1000)),
    ),
}

PARSE_INPUT = Input("random", 20_000, 480)
PARSE_MEGABYTES_A_SECOND = 300

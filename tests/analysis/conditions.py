"""What the tests of conditions share: tables in and out, and the statistics in NumPy and SciPy."""

import io

import numpy as np
import pandas as pd
from scipy import stats

from support import kincc

RICE_ANNOTATIONS = "kinc/outputs/input/annotations.txt.gz"


def write_annotations(path, samples=None, **columns):
    table = pd.DataFrame(columns)
    table.insert(0, "Sample", samples or [f"s{i:05}" for i in range(len(table))])
    table.to_csv(path, sep="\t", index=False, na_rep="NA")
    return path


def extracted(network, *flags, form="tidy"):
    done = kincc("extract", "--input", network, "--output", "-", "--format", form, *flags)
    return pd.read_csv(io.StringIO(done.stdout), sep="\t", dtype={"Samples": str})


def step(command, network, name, *flags):
    output = network.with_name(name)
    kincc(command, "--input", network, "--output", output, *flags)
    return output


def correlated(random, r, shape):
    x = random.normal(size=shape)
    return x, r * x + np.sqrt(1 - r * r) * random.normal(size=shape)


def benjamini_hochberg(p, tests=None):
    p = np.asarray(p)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    scaled = p[order] * (tests or len(order)) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return q


def shuffled_moment(u, z):
    """The mean of r^4 over all shuffles, by Pitman's cumulant formula (1937)."""
    n = len(u)
    excess = [stats.kstat(v, 4) / stats.kstat(v, 2) ** 2 for v in (u - u.mean(), z - z.mean())]
    tails = (n - 2) * (n - 3) / (n * (n + 1) * (n - 1) ** 3) * excess[0] * excess[1]
    return 3 / ((n - 1) * (n + 1)) + tails


def box_watson_p(u, z, means=0):
    n, r_squared = len(u), stats.pearsonr(u, z)[0] ** 2
    mean = 1 / (n - 1)
    share = min(1, 2 * mean * (mean * (1 - mean) / (shuffled_moment(u, z) - mean**2) - 1))
    freedom = n - means - 2
    return stats.f.sf(r_squared / (1 - r_squared) * freedom, share, share * freedom)

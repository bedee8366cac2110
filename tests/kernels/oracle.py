"""What an edge should be, in float64, from KINC's documented rules.

Everything takes arrays with a row for each pair and a column for each sample.
"""

import warnings

import numpy as np
from scipy import stats

OTHER, MEMBER, OUT_OF_RANGE, PRE_OUTLIER, POST_OUTLIER, MISSING = 0, 1, 6, 7, 8, 9
R_TOLERANCE = 5e-6
BOUND_TOLERANCE = 1e-12


def beyond_fences(values, live):
    """Tukey's rule, with KINC's quartiles and in its float32."""
    ordered = np.sort(np.where(live, values, np.inf).astype(np.float32), axis=1)
    count = live.sum(axis=1, keepdims=True)
    first, third = (np.take_along_axis(ordered, count * k // 4, axis=1) for k in (1, 3))
    with np.errstate(invalid="ignore", over="ignore"):
        reach = np.float32(1.5) * (third - first)
        return live & ((values < first - reach) | (values > third + reach))


def outliers(x, y, live):
    return beyond_fences(x, live) | beyond_fences(y, live)


def sample_codes(x, y, preout=True, minexpr=-np.inf, maxexpr=np.inf):
    """The sample string of each pair before any clustering."""
    codes = np.full(x.shape, MEMBER, np.uint8)
    codes[(np.minimum(x, y) < minexpr) | (np.maximum(x, y) > maxexpr)] = OUT_OF_RANGE
    codes[~(np.isfinite(x) & np.isfinite(y))] = MISSING
    if preout:
        codes[outliers(x, y, codes == MEMBER)] = PRE_OUTLIER
    return codes


def centred(values, members, method):
    if method == "bicor" and len(values):
        return biweighted(values, members)
    values = np.where(members, values, np.inf).astype(np.float64)
    if method == "spearman" and len(values):
        values = stats.rankdata(values, axis=1)
    values = np.where(members, values - values.min(axis=1, keepdims=True), 0)
    mean = values.sum(axis=1, keepdims=True) / members.sum(axis=1, keepdims=True)
    return np.where(members, values - mean, 0)


def biweighted(values, members):
    """A gene whose MAD is 0 is only centred."""
    known = np.ma.masked_array(values.astype(np.float64), ~members)
    offsets = known - np.ma.median(known, axis=1, keepdims=True)
    mad = np.ma.median(abs(offsets), axis=1, keepdims=True).filled(0)
    with np.errstate(divide="ignore"):
        weights = np.maximum(1 - (offsets.filled(0) / (9 * mad)) ** 2, 0) ** 2
    return np.where(mad > 0, offsets.filled(0) * weights, centred(values, members, "pearson"))


def correlation(x, y, members, method):
    """NaN where either gene is constant over the members."""
    with np.errstate(invalid="ignore"):
        dx, dy = centred(x, members, method), centred(y, members, method)
        return (dx * dy).sum(axis=1) / np.sqrt((dx * dx).sum(axis=1) * (dy * dy).sum(axis=1))


def scipy_correlation(x, y, method):
    """Of one pair. Too slow for every pair, so it vouches for `correlation` on a few."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", stats.NearConstantInputWarning)
        function = stats.spearmanr if method == "spearman" else stats.pearsonr
        return function(x.astype(np.float64), y.astype(np.float64))[0]


def within(r, mincorr, maxcorr):
    return (np.abs(r) >= mincorr - BOUND_TOLERANCE) & (np.abs(r) <= maxcorr + BOUND_TOLERANCE)

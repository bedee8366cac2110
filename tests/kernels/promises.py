"""Checks of promises 2 to 4 in kincc(1), for any matrix and options."""

import numpy as np
from scoring import DEFAULTS, Edges, read_columns

import oracle

SCIPY_PAIRS = 6


def exact_r(values, edges, method):
    """Of the samples that each edge lists."""
    x, y, members = values[edges.source], values[edges.target], edges.members
    r = oracle.correlation(x, y, members, method)
    if method == "bicor":  # WGCNA vouches for that one
        return r
    for row in np.flatnonzero(np.isfinite(r))[:: len(r) // SCIPY_PAIRS + 1]:
        used = members[row]
        assert abs(oracle.scipy_correlation(x[row, used], y[row, used], method) - r[row]) < 1e-13
    return r


def unclustered(values, source, target, options):
    masking = {name: options[name] for name in ("preout", "minexpr", "maxexpr")}
    codes = oracle.sample_codes(values[source], values[target], **masking)
    return Edges(source, target, np.ones_like(source), np.zeros(len(source)), codes)


def those_to_store(values, candidates, options):
    candidates = candidates[candidates.members.sum(axis=1) >= options["minsamp"]]
    candidates.r = exact_r(values, candidates, options["corrmethod"])
    return candidates[oracle.within(candidates.r, options["mincorr"], options["maxcorr"])]


def expected_without_mixtures(values, **given):
    options = DEFAULTS | given
    every_pair = np.tril_indices(len(values), -1)
    return those_to_store(values, unclustered(values, *every_pair, options), options)


def expected_with_mixtures(matrix, **given):
    """Takes kincc's word for the partition alone, from a run that discards next to nothing."""
    options, values = DEFAULTS | given, matrix.values
    clusters = matrix.score(**given | {"postout": False, "mincorr": 0, "maxcorr": 1})
    whole = unclustered(values, clusters.source, clusters.target, options)
    partition = np.where(clusters.codes == oracle.OTHER, oracle.MEMBER, clusters.codes)
    np.testing.assert_array_equal(partition, whole.codes)
    for pair in set(clusters.pairs):
        rows = (clusters.source == pair[0]) & (clusters.target == pair[1])
        assert clusters.members[rows].sum(axis=0).max() == 1, f"{pair}: a sample in two clusters"
    if options["postout"]:
        x, y = values[clusters.source], values[clusters.target]
        is_split = read_columns(matrix.network, "clusters")[0][:, None] > 1
        clusters.codes[is_split & oracle.outliers(x, y, clusters.members)] = oracle.POST_OUTLIER
    return those_to_store(values, clusters, options)


def without_post_codes(edges):
    """Code 8 also marks other clusters' outliers, and those clusters may be too small to store."""
    codes = np.where(edges.codes == oracle.POST_OUTLIER, oracle.OTHER, edges.codes)
    return Edges(edges.source, edges.target, edges.cluster, edges.r, codes.astype(np.uint8))


def assert_same_edges(found, expected):
    found, expected = without_post_codes(found).keyed(), without_post_codes(expected).keyed()
    lost = [(key, r) for key, r in expected.items() if key not in found]
    extra = [(key, r) for key, r in found.items() if key not in expected]
    assert not lost + extra, f"{len(lost)} lost: {lost[:3]}; {len(extra)} extra: {extra[:3]}"
    for key, r in found.items():
        assert abs(r) <= 1, key
        assert abs(r - expected[key]) <= oracle.R_TOLERANCE, f"{key}: {r}, not {expected[key]}"


def assert_right_and_exact(matrix, **options):
    """Promises 3 and 4. Returns the edges."""
    if options.get("clusmethod") == "gmm":
        expected = expected_with_mixtures(matrix, **options)
    else:
        expected = expected_without_mixtures(matrix.values, **options)
    found = matrix.score(**options)
    assert len(found) == len(found.keyed()), "an edge is stored twice"
    assert_same_edges(found, expected)
    if options.get("clusmethod") == "gmm":
        key_of = dict(zip(without_post_codes(found).keyed(), found.codes, strict=True))
        for key, codes in zip(without_post_codes(expected).keyed(), expected.codes, strict=True):
            assert (key_of[key][codes == oracle.POST_OUTLIER] == oracle.POST_OUTLIER).all(), key
    return found


def by_name(matrix, edges):
    codes = edges.codes[:, np.argsort(matrix.samples)]
    rows = zip(edges.pairs, edges.cluster.tolist(), edges.r, codes, strict=True)
    return {
        (*sorted(matrix.genes[gene] for gene in pair), cluster): (r.tobytes(), string.tobytes())
        for pair, cluster, r, string in rows
    }


def assert_order_is_irrelevant(matrix, edges, **options):
    """Promise 2: shuffles the rows and the columns, and leaves out a quarter of the genes."""
    random = np.random.default_rng(2)
    genes, samples = matrix.values.shape
    rows = random.permutation(genes)[: max(2, genes * 3 // 4)]
    by_position = options.get("gmm_model") == "kinc"
    other = matrix.select(rows, np.arange(samples) if by_position else random.permutation(samples))
    kept = set(other.genes)
    expected = {key: bits for key, bits in by_name(matrix, edges).items() if kept >= set(key[:2])}
    assert by_name(other, other.score(**options)) == expected


def assert_promises(matrix, **options):
    edges = assert_right_and_exact(matrix, **options)
    assert_order_is_irrelevant(matrix, edges, **options)
    return edges

"""References for modules: planted ones, link communities by their definition, and WGCNA's."""

import itertools
import subprocess
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import comb


def planted(seed, modules=20, smallest=20, largest=200, samples=100, r=0.6):
    """The values, and each gene's module."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(modules), np.linspace(smallest, largest, modules).astype(int))
    random.shuffle(truth)
    factors = random.normal(size=(modules, samples))[truth]
    return np.sqrt(r) * factors + np.sqrt(1 - r) * random.normal(size=factors.shape), truth


def adjusted_rand(first, second):
    """Hubert and Arabie's index."""
    counts = pd.crosstab(np.asarray(first), np.asarray(second)).to_numpy()
    rows, columns = comb(counts.sum(1), 2).sum(), comb(counts.sum(0), 2).sum()
    chance = rows * columns / comb(counts.sum(), 2)
    return (comb(counts, 2).sum() - chance) / ((rows + columns) / 2 - chance)


def run_r(script, *arguments):
    command = ["Rscript", "--vanilla", "-e", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def link_distances(graph):
    """The links in order of name, and their distances in the order of R's dist."""
    links = sorted(tuple(sorted(link)) for link in graph.edges)
    near = {gene: {gene, *graph[gene]} for gene in graph}

    def distance(a, b):
        ends = [near[gene] for gene in set(a) ^ set(b)]
        return 1 - len(ends[0] & ends[1]) / len(ends[0] | ends[1]) if len(ends) == 2 else 1.0

    return links, np.array([distance(a, b) for a, b in itertools.combinations(links, 2)])


def genes_of(links):
    return {gene for link in links for gene in link}


def densest_cut(links, joins):
    """`joins` are hclust's: two clusters (links below 0, earlier joins above) and the height."""
    clusters = {-i: frozenset([link]) for i, link in enumerate(links, 1)}
    highest, best = 0, set()
    for step, (a, b, height) in enumerate(joins, 1):
        clusters[step] = clusters.pop(int(a)) | clusters.pop(int(b))
        if step < len(joins) and round(joins[step][2], 5) == round(height, 5):
            continue
        grown = {cluster for cluster in clusters.values() if len(cluster) > 1}
        sizes = [(len(cluster), len(genes_of(cluster))) for cluster in grown]
        density = sum(Fraction(m * (m - n + 1), (n - 1) * (n - 2)) for m, n in sizes)
        if density > highest:
            highest, best = density, grown
    return best


def merged(communities, least):
    def order(community):
        return -len(genes_of(community)), sorted(genes_of(community))

    left = sorted(communities, key=order)
    while len(left) > 1:
        genes = [genes_of(community) for community in left]
        share, i, j = min(
            (-len(genes[i] & genes[j]) / len(genes[i]), i, j)
            for i, j in itertools.permutations(range(len(left)), 2)
        )
        if -share < least:
            break
        left[j] |= left[i]
        del left[i]
    return set(left)


def components(graph, least):
    return [graph.subgraph(part) for part in nx.connected_components(graph) if len(part) >= least]

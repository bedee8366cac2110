# The defaults. Change them with --config NAME=VALUE, or a --configfile of your own.

# The expression matrix, and the samples' annotations if there are any.
input:
amx:
output: results

# Flags for kincc prepare, or none. `kincc info MATRIX` names the steps that a matrix needs.
prepare:
# Flags for kincc similarity. These score as kincc network does.
similarity: --top-k 50 --rank-by score --corrmethod spearman --preout false --minsamp 25
# Flags for the steps that follow, as in kincc network.
network:

chunks: 16
# For each job.
threads: 8
memory_mb: 8000

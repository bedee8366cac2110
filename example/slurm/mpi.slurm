#!/bin/bash
# One run over several nodes. Before the time limit it stops and requeues, and then resumes.
# usage: sbatch mpi.slurm --input MATRIX --output NET.h5 [SIMILARITY_FLAG...]
#SBATCH --job-name=kincc
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --mem=16G
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR2@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Unbound, so that rank 0 reads and writes with all of its node's cores.
mpirun --bind-to none "${KINCC:-kincc}" similarity "$@" &
run=$!
trap 'kill -USR2 $run; wait $run || scontrol requeue "$SLURM_JOB_ID"; exit $?' USR2
wait $run

#!/bin/bash
# One node's GPUs, with no MPI. Before the time limit it stops and requeues, and then resumes.
# usage: sbatch gpu.slurm --input MATRIX --output NET.h5 [SIMILARITY_FLAG...]
#SBATCH --job-name=kincc-gpu
#SBATCH --gres=gpu:1
# Four cores serve each GPU; the others compress the network.
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=1:00:00
# Only this script gets the warning, and it passes it on.
#SBATCH --signal=B:USR2@120
#SBATCH --requeue
#SBATCH --open-mode=append

"${KINCC:-kincc}" similarity --backend cuda "$@" &
run=$!
trap 'kill -USR2 $run; wait $run || scontrol requeue "$SLURM_JOB_ID"; exit $?' USR2
wait $run

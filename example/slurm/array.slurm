#!/bin/bash
# One chunk for each task of an array. Before the time limit a task stops and requeues, and then
# resumes. submit-array submits it with its merge; by hand, it runs some chunks again.
# usage: sbatch --array=3,7-9 array.slurm CHUNKS NET.h5 --input MATRIX [SIMILARITY_FLAG...]
#SBATCH --job-name=kincc-chunk
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR2@120
#SBATCH --requeue
#SBATCH --open-mode=append

chunks=$1 parts=$2.parts chunk=$SLURM_ARRAY_TASK_ID
mkdir -p "$parts" || exit
"${KINCC:-kincc}" similarity --chunk "$chunk/$chunks" --output "$parts/$chunk.part" "${@:3}" &
run=$!
# Not SLURM_JOB_ID: for one of the tasks, that names the whole array.
trap 'kill -USR2 $run; wait $run || scontrol requeue "${SLURM_ARRAY_JOB_ID}_$chunk"; exit $?' USR2
wait $run

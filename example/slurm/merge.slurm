#!/bin/bash
# Joins the parts of array.slurm, or lists the chunks to run again. A merge does not resume, so
# give it time to finish. Remove NET.h5.parts afterwards.
# usage: sbatch merge.slurm NET.h5
#SBATCH --job-name=kincc-merge
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=2:00:00

exec "${KINCC:-kincc}" merge --output "$1" "$1.parts"/*.part

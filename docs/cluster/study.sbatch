#!/bin/bash
# One shard of a study, as a task of a Slurm job array. The first argument is the number of shards,
# and the rest go to `lvqgpu study`:
#
#   job=$(sbatch --parsable --array=1-8 study.sbatch 8 data.csv --rank 2,8 -o results)
#   sbatch --dependency=afterany:$job --wrap 'lvqgpu merge results'
#
# If merge names missing shards, submit those alone, as --array=3,7 with the same arguments.
# For GPUs, give sbatch --gres=gpu:1. LVQGPU names the program if it is not on the PATH.
#
#SBATCH --job-name=lvqgpu
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --output=lvqgpu-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail

shards=${1:?usage: sbatch --array=1-N study.sbatch N DATA -o DIR [FLAGS]}
shift
exec "${LVQGPU:-lvqgpu}" study "$@" \
	--shard "${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}"

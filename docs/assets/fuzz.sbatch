#!/usr/bin/env bash
# One shard of a fuzzing campaign for each task of a job array, which must count from 0 or 1.
# Usage: sbatch --array=1-N fuzz.sbatch FOLDER [OPTIONS OF quadwave fuzz]
#SBATCH --job-name=quadwave-fuzz
#SBATCH --requeue
set -euo pipefail

folder=$1
shift
status=0
quadwave fuzz --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --threads "$SLURM_CPUS_ON_NODE" --out "$folder/$SLURM_ARRAY_TASK_ID" "$@" || status=$?

# A finding or an inconclusive shader is a result, and no failure of the job.
case $status in 1 | 3) exit 0 ;; *) exit "$status" ;; esac

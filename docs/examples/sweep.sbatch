#!/bin/sh
# A sweep on a Slurm cluster: sbatch docs/examples/sweep.sbatch
# If the job runs out of time, submit it again; the store has the finished points.
#SBATCH --job-name=tilesim-sweep
#SBATCH --ntasks=64
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=256M
#SBATCH --time=00:30:00

srun --mpi=pmix tilesim sweep --machine mt3000 --workload resnet50 \
    --vary am.bytes=128KiB:2MiB:x2 --vary dram.gb_per_s=20:100:10 \
    --store sweep.db --format csv > sweep.csv

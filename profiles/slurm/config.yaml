# snakemake --profile profiles/slurm
# Needs the `slurm` extra. Only `generate`, `evaluate` and `report` become cluster jobs.

executor: slurm
jobs: 64
latency-wait: 60

# Set what your cluster asks for:
# default-resources:
#   slurm_partition: cpu
#   slurm_account: my-lab

# An evaluate job may run for 12 hours. To change that, in minutes:
# set-resources:
#   evaluate:
#     runtime: 240

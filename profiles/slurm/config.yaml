# snakemake --profile profiles/slurm
# Needs the `slurm` extra. The cheap rules run on the login node.

executor: slurm
jobs: 64
latency-wait: 60

# Set what your cluster asks for:
# default-resources:
#   slurm_partition: cpu
#   slurm_account: my-lab

# An evaluate or judge job may run for 12 hours. One that waits for a batch leaves in time, and the
# next run collects. To change the limit, in minutes:
# set-resources:
#   evaluate:
#     runtime: 240
#   judge:
#     runtime: 240

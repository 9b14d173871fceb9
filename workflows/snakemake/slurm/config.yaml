# A Snakemake profile. It needs snakemake-executor-plugin-slurm.
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  runtime: 120
  # slurm_account: ACCOUNT
  # slurm_partition: PARTITION

# With --config gpu=1, the two rules that filter ask for a GPU each. If those have a partition of
# their own:
# set-resources:
#   filter_whole:
#     slurm_partition: gpu
#   filter_shard:
#     slurm_partition: gpu

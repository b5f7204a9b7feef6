"""Where tasks run: this machine, a running Dask cluster, or Slurm. Only this package uses Dask."""

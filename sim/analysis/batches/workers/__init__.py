"""Who plays the runs: this process, others on this machine, or a Dask cluster."""

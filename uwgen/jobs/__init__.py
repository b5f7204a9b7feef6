"""Planning a render, doing one shard of it, and running it on Dask."""

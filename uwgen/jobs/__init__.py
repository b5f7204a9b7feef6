"""Planning a render or an ingest, doing one shard of it, and running it on Dask."""

"""Apache Spark on this machine, which runs Dataproc's jobs and batches in a sandbox started with `--run-jobs`."""

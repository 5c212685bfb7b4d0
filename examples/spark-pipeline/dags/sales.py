"""An Airflow DAG that creates a cluster, runs to_parquet.py on it, and deletes the cluster.

It knows nothing of the sandbox. docs/guides/spark-jobs.md says how to run it there.
"""

from pathlib import Path

from airflow.providers.google.cloud.operators.dataproc import (
    DataprocCreateClusterOperator,
    DataprocDeleteClusterOperator,
    DataprocSubmitJobOperator,
)
from airflow.providers.google.cloud.operators.gcs import GCSCreateBucketOperator
from airflow.providers.google.cloud.transfers.local_to_gcs import LocalFilesystemToGCSOperator
from airflow.sdk import DAG

PROJECT, REGION, CLUSTER, BUCKET = "demo", "us-central1", "sales", "demo-sales"
INPUTS = Path(__file__).parents[1]

with DAG("sales", default_args={"project_id": PROJECT, "region": REGION}):
    create_bucket = GCSCreateBucketOperator(task_id="create_bucket", bucket_name=BUCKET)
    upload = LocalFilesystemToGCSOperator(
        task_id="upload", src=[str(INPUTS / "to_parquet.py"), str(INPUTS / "sales.csv")], dst="inputs/", bucket=BUCKET
    )
    create_cluster = DataprocCreateClusterOperator(
        task_id="create_cluster", cluster_name=CLUSTER, cluster_config={"worker_config": {"num_instances": 2}}
    )
    to_parquet = DataprocSubmitJobOperator(
        task_id="to_parquet",
        job={
            "placement": {"cluster_name": CLUSTER},
            "pyspark_job": {
                "main_python_file_uri": f"gs://{BUCKET}/inputs/to_parquet.py",
                "args": [f"gs://{BUCKET}/inputs/sales.csv", f"gs://{BUCKET}/sales"],
            },
        },
    )
    delete_cluster = DataprocDeleteClusterOperator(task_id="delete_cluster", cluster_name=CLUSTER)

    # As a teardown, the delete runs even if the job fails, and does not hide that failure.
    create_bucket >> upload >> create_cluster >> to_parquet >> delete_cluster.as_teardown(setups=create_cluster)

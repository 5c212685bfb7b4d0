"""A user's program, which knows nothing of the sandbox. It prints what it saw as JSON."""

import asyncio
import json
import sys

import google.auth
from google.api_core import exceptions
from google.cloud import dataproc_v1 as dataproc
from google.cloud import storage

PLACE = {"project_id": "demo", "region": "us-central1"}
OPTIONS = {"api_endpoint": "us-central1-dataproc.googleapis.com:443"}
DIVIDE = "import sys; print('quotient', 84 // int(sys.argv[1]))"


def error_of(call):
    try:
        call()
    except exceptions.GoogleAPICallError as error:
        return [int(error.code), error.message]


def job(name, divisor):
    program = {"main_python_file_uri": "gs://code/divide.py", "args": [divisor]}
    program["logging_config"] = {"driver_log_levels": {"root": dataproc.LoggingConfig.Level.ERROR}}
    return {"reference": {"job_id": name}, "placement": {"cluster_name": "etl"}, "pyspark_job": program}


def ending(job):
    text = storage.Blob.from_uri(f"{job.driver_output_resource_uri}.000000000", storage.Client()).download_as_text()
    return [job.status.state.name, text.splitlines()[-1]]


def over(transport):
    clusters = dataproc.ClusterControllerClient(client_options=OPTIONS, transport=transport)
    jobs = dataproc.JobControllerClient(client_options=OPTIONS, transport=transport)
    cluster = {"cluster_name": "etl", "config": {"software_config": {"optional_components": ["JUPYTER", "TRINO"]}}}
    created = clusters.create_cluster(**PLACE, cluster=cluster).result()
    failing = jobs.submit_job_as_operation(**PLACE, job=job(f"{transport}-0", "0"))
    succeeded = jobs.submit_job_as_operation(**PLACE, job=job(f"{transport}-2", "2")).result()
    mask = {"paths": ["config.worker_config.num_instances"]}
    larger = {"config": {"worker_config": {"num_instances": 3}}}
    updated = clusters.update_cluster(**PLACE, cluster_name="etl", cluster=larger, update_mask=mask).result()
    seen = {
        "components": [component.name for component in created.config.software_config.optional_components],
        "workers": updated.config.worker_config.num_instances,
        "succeeded": ending(succeeded),
        "failure": error_of(failing.result)[1],
        "failed": ending(jobs.get_job(**PLACE, job_id=f"{transport}-0")),
        "active": len(list(jobs.list_jobs(PLACE | {"job_state_matcher": "ACTIVE"}))),
        "repeated": error_of(lambda: clusters.create_cluster(**PLACE, cluster=cluster))[0],
        "absent": error_of(lambda: clusters.get_cluster(**PLACE, cluster_name="etl?x"))[0],
    }
    clusters.delete_cluster(**PLACE, cluster_name="etl").result()
    return seen


async def batch(divisor):
    batches = dataproc.BatchControllerAsyncClient(client_options=OPTIONS)
    program = {"pyspark_batch": {"main_python_file_uri": "gs://code/divide.py", "args": [divisor]}}
    parent, name = "projects/demo/locations/us-central1", f"divide-{divisor}"
    await (await batches.create_batch(parent=parent, batch=program, batch_id=name)).exception()
    ended = await batches.get_batch(name=f"{parent}/batches/{name}")
    text = storage.Blob.from_uri(f"{ended.runtime_info.output_uri}.000000000", storage.Client()).download_as_text()
    return [ended.state.name, text.splitlines()[-1]]


async def batches():
    return await asyncio.gather(batch("2"), batch("0"))


def main():
    storage.Client(project="demo").create_bucket("code").blob("divide.py").upload_from_string(DIVIDE)
    seen = {"grpc": over("grpc"), "rest": over("rest"), "async": asyncio.run(batches())}
    json.dump(seen | {"project": google.auth.default()[1]}, sys.stdout)


if __name__ == "__main__":
    main()

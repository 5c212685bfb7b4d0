from stratiform.values import dig
from tests.services.composer.environments import THREE, TYPE, environment


def test_destroy_names_what_it_leaves_and_deletes_none_of_it(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    bucket = dig(airflow.state, "storage_config.bucket")
    assert f"gcloud storage rm --recursive gs://{bucket}" in airflow.destroy().warnings
    assert "gcloud compute disks list --project demo" in airflow.warnings
    assert sandbox.api("GET", f"/storage/v1/b/{bucket}")["name"] == bucket

    own = driver.create(TYPE, environment(THREE, top={"storage_config": {"bucket": "dags"}})).destroy()
    assert "gs://dags" in own.warnings
    assert "gcloud" not in own.warnings


def test_a_bucket_that_is_named_like_composers_own_is_still_the_users(driver):
    reused = {"storage_config": {"bucket": "us-central1-earlier-0123abcd-bucket"}}
    assert "gcloud storage rm" not in driver.create(TYPE, environment(top=reused)).destroy().warnings

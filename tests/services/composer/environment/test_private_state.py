"""The private data that the first release stored keeps its meaning."""

from stratiform.values import dig
from tests.services.composer.environments import TYPE, environment

CREATED_PUBLIC = (
    b'{"stratiform": {"applied": true, "filled": ["config[0].private_environment_config", "storage_config"], '
    b'"public": true, "version": 1}}'
)
PRIVATE_WITH_OWN_BUCKET = b'{"stratiform": {"applied": true, "public": false, "version": 1}}'


def test_public_and_filled_are_read_before_any_refresh(driver, monkeypatch):
    airflow = driver.create(TYPE, environment())
    airflow.private = CREATED_PUBLIC
    monkeypatch.setattr(airflow, "refresh", lambda *_: None)
    assert airflow.action(environment()) == "none"
    assert airflow.action(environment(private_environment_config={"enable_private_endpoint": False})) == "none"
    assert "The environment is not private" in airflow.warnings
    assert airflow.action(environment(private_environment_config={})) == "replace"
    assert f"rm --recursive gs://{dig(airflow.state, 'storage_config.bucket')}" in airflow.destroy().warnings


def test_a_private_environment_with_its_own_bucket(driver, monkeypatch):
    config = environment(private_environment_config={}, top={"storage_config": {"bucket": "dags"}})
    airflow = driver.create(TYPE, config)
    airflow.private, airflow.diagnostics = PRIVATE_WITH_OWN_BUCKET, type(airflow.diagnostics)()
    monkeypatch.setattr(airflow, "refresh", lambda *_: None)
    assert (airflow.action(config), airflow.warnings) == ("none", "")
    assert "gs://dags" in airflow.destroy().warnings
    assert "gcloud storage rm" not in airflow.warnings

run "nodes_are_private_and_in_dns" {
  assert {
    condition     = length(output.records) == 4
    error_message = "The master, both workers and the secondary worker must each have a record."
  }

  assert {
    condition     = alltrue([for node in google_dataproc_cluster.platform.nodes : node.external_ip == null])
    error_message = "No node may have an external address."
  }

  assert {
    condition     = alltrue([for addresses in output.records : startswith(addresses[0], "10.20.")])
    error_message = "Every address must be in the platform's subnetwork."
  }

  assert {
    condition     = startswith(output.airflow_uri, "https://")
    error_message = "Airflow must have a web address."
  }
}

run "a_new_worker_gets_its_record_in_the_same_apply" {
  variables {
    workers = 3
  }

  assert {
    condition     = contains(keys(output.records), "platform-w-2.data.internal.")
    error_message = "The third worker has no record."
  }
}

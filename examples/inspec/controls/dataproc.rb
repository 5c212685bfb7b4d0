place = { project: input("project"), region: input("region") }

control "no-external-addresses" do
  title "No node has an external address"

  describe stratiform_dataproc_clusters(place).where { nodes.values.any?(&:external_ip) } do
    its("names") { should be_empty }
  end
end

control "steady-secondary-workers" do
  title "Secondary workers are not preemptible"

  preemptible = stratiform_dataproc_clusters(place).where do
    workers = cluster_config&.secondary_worker_config
    workers && workers.num_instances > 0 && workers.preemptibility != "NON_PREEMPTIBLE"
  end

  describe preemptible do
    its("names") { should be_empty }
  end
end

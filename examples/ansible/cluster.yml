---
# To keep the cluster, run this with --skip-tags remove. To remove it later, run it with --tags remove.
- name: A cluster and the DNS records of its nodes
  hosts: localhost
  gather_facts: false
  vars:
    project: demo
    region: us-central1
    domain: data.example.
    records: >-
      {{ dict(nodes | map('regex_replace', '$', '.' ~ domain) | zip(nodes.values() | map(attribute='internal_ip'))) }}
  module_defaults:
    group/stratiform.gcp.gcp:
      project: "{{ project }}"
  tasks:
    - name: Build the cluster
      stratiform.gcp.dataproc_cluster:
        name: etl
        region: "{{ region }}"
        labels:
          team: data
        cluster_config:
          gce_cluster_config:
            internal_ip_only: true
          master_config:
            machine_type: n1-standard-2
          worker_config:
            machine_type: n1-standard-2
      register: cluster

    - name: Make a private zone
      stratiform.gcp.dns_managed_zone:
        name: internal
        dns_name: "{{ domain }}"
        description: The nodes of Dataproc clusters
        visibility: private
        private_visibility_config:
          networks:
            - network_url: default

    - name: Put the nodes in DNS
      stratiform.gcp.dns_records: &dns
        managed_zone: internal
        type: A
        ttl: 60
        records: "{{ records }}"
      vars: &nodes
        # In check mode a new cluster has no nodes yet.
        nodes: "{{ cluster.resource.nodes or {} }}"

    - name: Resize the cluster, and leave the rest of it as it is
      stratiform.gcp.dataproc_cluster:
        name: etl
        region: "{{ region }}"
        cluster_config:
          worker_config:
            num_instances: 3
      register: cluster

    - name: Put the new node in DNS
      stratiform.gcp.dns_records: *dns
      vars: *nodes

    - name: Remove everything
      tags: remove
      block:
        - name: Remove the zone with its records
          stratiform.gcp.dns_managed_zone:
            name: internal
            force_destroy: true
            state: absent

        - name: Remove the cluster
          stratiform.gcp.dataproc_cluster:
            name: etl
            region: "{{ region }}"
            state: absent

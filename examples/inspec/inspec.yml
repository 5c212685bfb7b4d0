name: dataproc
title: Private and steady Dataproc clusters
license: Apache-2.0
version: 1.0.0
depends:
  # `stratiform generate inspec examples/inspec-pack` writes it.
  - name: stratiform
    path: ../inspec-pack
inputs:
  - name: project
    value: demo
  - name: region
    value: us-central1

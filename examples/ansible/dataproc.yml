---
plugin: stratiform.gcp.dataproc
projects: [demo]
regions: [us-central1]
keyed_groups:
  - key: dataproc_labels.team
    prefix: team

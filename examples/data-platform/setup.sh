#!/bin/bash
# Runs once on every node, before the cluster takes jobs.
set -euo pipefail

mkdir -p /opt/platform
/usr/share/google/get_metadata_value attributes/dataproc-role > /opt/platform/role

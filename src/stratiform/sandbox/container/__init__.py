"""Google Kubernetes Engine: clusters and node pools, whose nodes are Compute VMs. No Kubernetes runs."""

from stratiform.sandbox.container import clusters, node_pools, updates
from stratiform.sandbox.container.service import SERVICE

__all__ = ["SERVICE", "clusters", "node_pools", "updates"]

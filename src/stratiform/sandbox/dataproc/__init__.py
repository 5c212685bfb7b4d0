"""Dataproc: clusters, whose VMs are real Compute objects, and autoscaling policies. No job runs."""

from stratiform.sandbox.dataproc import clusters, policies
from stratiform.sandbox.dataproc.service import SERVICE

__all__ = ["SERVICE", "clusters", "policies"]

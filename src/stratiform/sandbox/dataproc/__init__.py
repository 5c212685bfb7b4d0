"""Dataproc: clusters, whose VMs are real Compute objects, and autoscaling policies. No job runs."""

from stratiform.sandbox.dataproc import access, clusters, policies
from stratiform.sandbox.dataproc.service import SERVICE

__all__ = ["SERVICE", "access", "clusters", "policies"]

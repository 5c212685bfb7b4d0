"""Dataproc: clusters, whose VMs are real Compute objects, autoscaling policies, jobs, batches and workflows."""

from stratiform.sandbox.dataproc import access, batches, clusters, jobs, panels, policies, templates
from stratiform.sandbox.dataproc.service import SERVICE

__all__ = ["SERVICE", "access", "batches", "clusters", "jobs", "panels", "policies", "templates"]

"""Google Kubernetes Engine, read only: the clusters of Composer 1 and 2. Nothing answers at their endpoints."""

from stratiform.sandbox.container.clusters import SERVICE

__all__ = ["SERVICE"]

"""Cloud Composer 1, 2 and 3. No Airflow runs, and no package is installed."""

from stratiform.sandbox.composer import environments
from stratiform.sandbox.composer.service import SERVICE

__all__ = ["SERVICE", "environments"]

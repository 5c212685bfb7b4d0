"""The identities that Google makes for every project."""

from stratiform.sandbox.core import project_number


def default_service_account(project: str) -> str:
    return f"{project_number(project)}-compute@developer.gserviceaccount.com"

from tests.services.compute.instance.conftest import world

__all__ = ["world"]

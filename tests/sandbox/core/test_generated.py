import pytest

from stratiform.sandbox.core.service import all_services
from tools import compile_grpc_routes, compile_tables, sandbox_methods

DOCUMENTS = {version.discovery for service in all_services() for version in (service, service.beta) if version}


@pytest.mark.parametrize("document", sorted(DOCUMENTS))
def test_the_field_tables_match_the_discovery_documents(document):
    is_current = (compile_tables.TABLES / f"{document}.json").read_text() == compile_tables.compile_table(document)
    assert is_current, "Run `python -m tools.compile_tables`."


def test_the_list_of_methods_matches_the_routes():
    assert sandbox_methods.PAGE.read_text() == sandbox_methods.render(), "Run `python -m tools.sandbox_methods`."


def test_every_route_is_one_of_googles_methods():
    routes = [(service, route) for service in all_services() for route in service.routes]
    assert [route.template for service, route in routes if not sandbox_methods.method_of(service, route)] == []


def test_the_grpc_routes_are_current():
    is_current = compile_grpc_routes.ROUTES.read_text() == compile_grpc_routes.compile_routes()
    assert is_current, "Run `python -m tools.compile_grpc_routes`."

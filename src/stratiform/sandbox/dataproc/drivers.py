"""The driver of a job or a batch: the program that runs, or is simulated, and reports to its owner."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from stratiform.sandbox.core import Deferred, Json, Request, World, invalid, step
from stratiform.sandbox.dataproc import output

KIND = "dataproc.driver"
OUTCOME_LABEL = "sandbox-outcome"
RUNNING, SUCCEEDED, FAILED, CANCELLED = "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED"
_SIMULATED = "The Stratiform sandbox only simulated this"


class Simulation(NamedTuple):
    """How a fault or a label has asked a simulated driver to behave."""

    failure: str = ""
    stalls: bool = False
    endless: bool = False


@dataclass
class Driver:
    title: str
    """Such as "job etl-1"."""
    program: Json
    output_uri: str
    report: Deferred
    """The owner's step. It is given the driver's new state and its details as two more arguments."""
    simulation: Simulation


def asked_by_fault(request: Request) -> Simulation:
    failure = request.operation_failure
    return Simulation(failure.message if failure else "", request.operation_stalls)


def with_label(simulation: Simulation, labels: dict[str, str]) -> Simulation:
    match labels.get(OUTCOME_LABEL):
        case None:
            return simulation
        case "fail":
            return simulation._replace(failure=f"It failed because of its label {OUTCOME_LABEL}=fail.")
        case "hang":
            return simulation._replace(endless=True)
        case other:
            raise invalid(f"The label {OUTCOME_LABEL} must be fail or hang, not '{other}'.")


def submit(world: World, uuid: str, driver: Driver) -> None:
    """The driver starts once the request has been answered. `uuid` is its owner's."""
    world.notices[uuid] = f"The {driver.title} was only simulated: none of its code ran."
    world.store.put(KIND, uuid, asdict(driver))
    world.later(0, _start(uuid))
    if driver.simulation.stalls:
        world.later(0, _end_simulation(uuid), stalled=True)


def _find(world: World, uuid: str) -> Driver | None:
    if (stored := world.store.get(KIND, uuid)) is None:
        return None
    return Driver(simulation=Simulation(*stored.pop("simulation")), **stored)


def _report(world: World, driver: Driver, state: str, details: str = "") -> None:
    name, positional, named = driver.report
    world.run(Deferred(name, (*positional, state, details), named))


@step("dataproc.start_driver")
def _start(world: World, uuid: str) -> None:
    if (driver := _find(world, uuid)) is None:
        return
    output.begin(world, driver.output_uri, f"{_SIMULATED} {driver.title}: none of its code ran.")
    _report(world, driver, RUNNING)
    if not (driver.simulation.stalls or driver.simulation.endless):
        world.later(world.operation_seconds, _end_simulation(uuid))


@step("dataproc.end_simulation")
def _end_simulation(world: World, uuid: str) -> None:
    driver = _find(world, uuid)
    if driver and driver.simulation.failure:
        output.append(world, driver.output_uri, f"{driver.simulation.failure}\n".encode())
        world.run(end(uuid, FAILED, f"The driver exited with status 1. Its output is at {driver.output_uri}.*"))
    else:
        world.run(end(uuid, SUCCEEDED))


@step("dataproc.end_driver")
def end(world: World, uuid: str, state: str, details: str = "") -> None:
    """Ends a driver, unless it has ended already."""
    if driver := _find(world, uuid):
        world.store.delete(KIND, uuid)
        output.end(world, driver.output_uri)
        _report(world, driver, state, details)

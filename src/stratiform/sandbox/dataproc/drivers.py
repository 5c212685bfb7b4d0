"""The driver of a job or a batch: the program that runs, or is simulated, and reports to its owner."""

from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from typing import NamedTuple

from stratiform.sandbox.core import ApiError, Deferred, Json, Request, World, invalid, step
from stratiform.sandbox.core.processes import MAX_RUNNING, Process
from stratiform.sandbox.dataproc import output
from stratiform.sandbox.spark import commands

KIND = "dataproc.driver"
OUTCOME_LABEL = "sandbox-outcome"
RUNNING, SUCCEEDED, FAILED, CANCELLED = "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED"
INTERRUPTED = "The sandbox was stopped before it ended."
_POLL_SECONDS = 0.05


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
    runner: str = ""
    """The `runner` that accepted it to run for real. A simulated driver has none."""


def runner(world: World) -> str:
    """Tells this run of the sandbox from any other, if it runs jobs."""
    return world.processes.id if world.processes else ""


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


def _why_simulated(world: World, driver: Driver) -> str:
    if any(driver.simulation):
        return "A fault or a label chose its outcome."
    if driver.program["type"] not in commands.TYPES:
        return "The sandbox can run only PySpark, Spark and Spark SQL."
    return "" if world.processes else "To run it, start the sandbox with --run-jobs."


def submit(world: World, uuid: str, driver: Driver) -> None:
    """The driver starts once the request has been answered. `uuid` is its owner's."""
    if why := _why_simulated(world, driver):
        world.notices[uuid] = f"The {driver.title} was only simulated: none of its code ran. {why}"
    else:
        driver.runner = runner(world)
        advice = "To let it finish, make your command wait for it, or use `stratiform sandbox serve --run-jobs`."
        world.notices[uuid] = f"The {driver.title} had not ended, and was stopped with the sandbox. {advice}"
    world.store.put(KIND, uuid, asdict(driver))
    world.later(0, _start(uuid) if driver.runner else _simulate(uuid, why))
    if driver.simulation.stalls:
        world.later(0, _end_simulation(uuid), stalled=True)


def _find(world: World, uuid: str) -> Driver | None:
    if (stored := world.store.get(KIND, uuid)) is None:
        return None
    return Driver(simulation=Simulation(*stored.pop("simulation")), **stored)


def _report(world: World, driver: Driver, state: str, details: str = "") -> None:
    name, positional, named = driver.report
    world.run(Deferred(name, (*positional, state, details), named))


def _failure(driver: Driver, status: int) -> str:
    cause = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
    return f"The driver {cause}. Its output is at {driver.output_uri}.*"


@step("dataproc.simulate_driver")
def _simulate(world: World, uuid: str, why: str) -> None:
    if driver := _find(world, uuid):
        notice = f"The Stratiform sandbox only simulated this {driver.title}: none of its code ran. {why}"
        output.begin(world, driver.output_uri, notice)
        _report(world, driver, RUNNING)
        if not (driver.simulation.stalls or driver.simulation.endless):
            world.later(world.operation_seconds, _end_simulation(uuid))


@step("dataproc.end_simulation")
def _end_simulation(world: World, uuid: str) -> None:
    driver = _find(world, uuid)
    if driver and driver.simulation.failure:
        output.append(world, driver.output_uri, f"{driver.simulation.failure}\n".encode())
        world.run(end(uuid, FAILED, _failure(driver, 1)))
    else:
        world.run(end(uuid, SUCCEEDED))


@step("dataproc.start_driver")
def _start(world: World, uuid: str) -> None:
    driver, processes = _find(world, uuid), world.processes
    if driver is None or processes is None or driver.runner != processes.id:
        world.run(end(uuid, FAILED, INTERRUPTED))
    elif len(processes.running) >= MAX_RUNNING:
        world.later(_POLL_SECONDS, _start(uuid))
    else:
        output.begin(world, driver.output_uri, f"The Stratiform sandbox runs this {driver.title} on local Spark.")
        try:
            prepare = partial(commands.prepare, driver.program, world.store, processes)
            processes.running[uuid] = Process(prepare, processes.token)
        except (ApiError, OSError, ValueError) as error:
            output.append(world, driver.output_uri, f"{error}\n".encode())
            world.run(end(uuid, FAILED, f"The driver could not start. {error}"))
        else:
            _report(world, driver, RUNNING)
            world.later(_POLL_SECONDS, _poll(uuid))


@step("dataproc.poll_driver")
def _poll(world: World, uuid: str) -> None:
    driver, process = _find(world, uuid), world.processes.running.get(uuid) if world.processes else None
    if driver is None or process is None:
        world.run(end(uuid, FAILED, INTERRUPTED))
    elif process.has_ended:
        status = process.stop()
        world.run(end(uuid, FAILED, _failure(driver, status)) if status else end(uuid, SUCCEEDED))
    else:
        _copy_output(world, driver, process)
        world.later(_POLL_SECONDS, _poll(uuid))


def _copy_output(world: World, driver: Driver, process: Process) -> None:
    for chunk in process.new_output():
        output.append(world, driver.output_uri, chunk)


@step("dataproc.end_driver")
def end(world: World, uuid: str, state: str, details: str = "") -> None:
    """Ends a driver and its processes, unless it has ended already."""
    if (driver := _find(world, uuid)) is None:
        return
    if driver.runner:
        world.notices.pop(uuid, None)
    if world.processes and (process := world.processes.running.pop(uuid, None)):
        with closing(process):
            process.stop()
            _copy_output(world, driver, process)
    world.store.delete(KIND, uuid)
    output.end(world, driver.output_uri)
    _report(world, driver, state, details)

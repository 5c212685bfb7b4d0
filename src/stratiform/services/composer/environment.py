"""google_composer_environment, as a resource and as a data source."""

from contextlib import suppress

from stratiform.cloud import ApiError, TimedOut, operations
from stratiform.engine import Call, Handler, Plan, Twin, Update
from stratiform.schema import as_data_source
from stratiform.services.composer import account, gke, packages, patches, planning, preflight
from stratiform.services.composer.declaration import ENVIRONMENT
from stratiform.services.composer.image import generation, live_generation
from stratiform.services.composer.leftovers import leftovers
from stratiform.services.composer.packages import PENDING
from stratiform.services.composer.spellings import is_private
from stratiform.services.composer.upgrade import clear_the_way
from stratiform.values import Json, State, dig, first

_UNWELL = {
    "ERROR": "Airflow cannot be used, and Google may refuse updates. If it does not recover, use `-replace`.",
    "HIBERNATED": "It runs no DAGs until it is resumed.",
}


class Environment(Handler):
    resource = ENVIRONMENT

    def adjust(self, plan: Plan) -> None:
        planning.adjust(plan)

    def review(self, plan: Plan) -> None:
        planning.review(plan)

    def advise(self, call: Call, plan: Plan) -> None:
        if plan.prior is None:
            account.check_forced_replacement(call, plan)
        else:
            planning.check_downgrade(call, plan)

    def preflight(self, call: Call, plan: Plan) -> None:
        preflight.check(call, plan)

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        state[PENDING] = packages.still_pending(state)
        config = first(state["config"])
        if not config:
            return
        config["resilience_mode"] = config["resilience_mode"] or "STANDARD_RESILIENCE"
        # One API object holds both generations' privacy settings, and each generation has its own arguments for it.
        private = is_private(live)
        if live_generation(live) in (1, 2):
            config["enable_private_environment"] = config["enable_private_builds_only"] = False
            call.private[planning.PUBLIC] = not private
        elif live_generation(live):
            config["enable_private_environment"], config["private_environment_config"] = private, []

    def borrow(self, call: Call, state: State, live: Json) -> None:
        if call.verb in ("read", "look up") and (meaning := _UNWELL.get(live.get("state", ""))):
            call.diagnostics.warn(f"The environment {state['name']} is in state {live['state']}", meaning)
        gke.borrow(call, state, live)

    def create(self, call: Call) -> None:
        body = call.encode()
        call.state[PENDING] = (dig(body, "config.softwareConfig") or {}).pop("pypiPackages", {}).copy()
        if generation(call.state) == 3:
            body["config"].setdefault("privateEnvironmentConfig", {}).setdefault("networkingType", "PUBLIC")
        self.insert(call, body)
        packages.install_after_create(call)

    def update(self, call: Call, updates: list[Update]) -> None:
        assert call.prior is not None
        if call.prior[PENDING]:
            others = [update for update in updates if update.patch is not patches.PACKAGES]
            updates[:] = others + packages.installation(call, call.prior)
        if updates:
            self._wait_for_other_work(call)
        upgrade = next((update for update in updates if update.patch is patches.UPGRADE), None)
        sent = clear_the_way(upgrade, updates) if upgrade else []
        super().update(call, [update for update in patches.in_order(updates) if update not in sent])

    def delete(self, call: Call) -> None:
        self._wait_for_other_work(call)
        super().delete(call)
        if remains := leftovers(call.state, made_bucket="storage_config" in call.private.get("filled", ())):
            call.diagnostics.warn(f"Deleting the environment {call.state['name']} left storage behind", remains)

    def _wait_for_other_work(self, call: Call) -> None:
        """Google refuses a write during anyone's update, its own maintenance included."""
        with suppress(ApiError):
            for _ in operations.rounds(call.api):
                state = dig(call.api.briefly().find(call.path), "state")
                if state not in ("UPDATING", "DELETING"):
                    return
            raise TimedOut("Timed out waiting for Google", f"{call.state['id']} is still {state}. Nothing was sent.")


class EnvironmentLookup(Twin):
    handler = Environment()
    declaration = as_data_source(
        ENVIRONMENT,
        "An existing Composer environment, with the details of the GKE cluster that it runs on.",
        required=("name",),
        optional=("project", "region"),
        without=(PENDING,),
    )

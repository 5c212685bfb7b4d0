"""Google refuses to create an environment that names no service account, though older ones were made that way."""

from contextlib import suppress

from stratiform.cloud import ApiError
from stratiform.engine import Call, Plan
from stratiform.services.composer.generations import in_config
from stratiform.values import Json, Problem, dig, known, lookup

_ACCOUNT = in_config("node_config.service_account")
_REFUSED = "Google refuses to create an environment that names no service account."


def review(plan: Plan) -> None:
    if lookup(plan.config, _ACCOUNT):
        return
    if plan.replace:
        plan.diagnostics.report(_would_be_lost(lookup(plan.prior, _ACCOUNT)))
    elif plan.prior is None:
        detail = f"{_REFUSED} Set `node_config.service_account` to an account that has roles/composer.worker."
        plan.diagnostics.warn("The environment names no service account", detail, _ACCOUNT)


def check_forced_replacement(call: Call, plan: Plan) -> None:
    if not lookup(plan.config, _ACCOUNT) and (live := namesake(call)):
        call.diagnostics.report(_would_be_lost(dig(live, "config.nodeConfig.serviceAccount")))


def namesake(call: Call) -> Json | None:
    """The live environment that has a planned create's name. Only this shows `-replace` or a taint to a provider."""
    with suppress(ApiError):
        if known([call.state[name] for name in ("project", "region", "name")]):
            return call.api.briefly().find(call.path)
    return None


def _would_be_lost(account: str | None) -> Problem:
    detail = (
        f"{_REFUSED} A replacement would delete the live environment first, and leave none. To replace it or to "
        f'destroy it, set `service_account = "{account or "EMAIL"}"` in `node_config`, which is the account it runs as.'
    )
    return Problem("The replacement needs a service account", detail, _ACCOUNT)

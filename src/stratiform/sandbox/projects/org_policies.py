"""A project's organisation policies. No organisation stands above it, so its own policy is the effective one."""

from stratiform.sandbox.core import ApiError, Json, Store, fingerprint, invalid, timestamp

KIND = "crm.orgPolicy"
_RULES = ("listPolicy", "booleanPolicy", "restoreDefault")
# Google knows each constraint's type. Any that is not named here is taken for a list constraint.
_BOOLEAN_PREFIXES = ("disable", "require", "skip", "enforce", "uniform", "automatic", "publicAccess", "setNew")


def _name(project: str, constraint: str) -> str:
    if not constraint.startswith("constraints/") or constraint.count("/") > 1:
        raise invalid(f"Invalid constraint '{constraint}'. A constraint's name looks like constraints/service.name.")
    return f"projects/{project}/{constraint}"


def get(store: Store, project: str, constraint: str) -> Json:
    name = _name(project, constraint)
    return store.get(KIND, name) or {"constraint": constraint, "etag": fingerprint(name)}


def _check_etag(store: Store, project: str, given: Json) -> str:
    etag: str = get(store, project, given.get("constraint", ""))["etag"]
    if given.get("etag") and given["etag"] != etag:
        raise ApiError(409, "The policy has changed since it was read.", status="ABORTED")
    return etag


def put(store: Store, project: str, policy: Json) -> Json:
    etag = _check_etag(store, project, policy)
    if sum(rule in policy for rule in _RULES) != 1:
        raise invalid(f"A policy needs exactly one of {', '.join(_RULES)}.")
    rule = policy.get("listPolicy", {})
    if rule.get("allValues") in ("ALLOW", "DENY") and (rule.get("allowedValues") or rule.get("deniedValues")):
        raise invalid("A list policy that sets allValues cannot list values too.")
    stored = {**policy, "etag": fingerprint([etag, policy]), "updateTime": timestamp()}
    return store.put(KIND, _name(project, policy["constraint"]), stored)


def clear(store: Store, project: str, given: Json) -> None:
    _check_etag(store, project, given)
    store.delete(KIND, _name(project, given["constraint"]))


def effective(store: Store, project: str, constraint: str) -> Json:
    policy = get(store, project, constraint)
    rules: Json = {rule: policy[rule] for rule in ("listPolicy", "booleanPolicy") if rule in policy}
    is_boolean = constraint.rpartition(".")[2].startswith(_BOOLEAN_PREFIXES)
    default: Json = {"booleanPolicy": {}} if is_boolean else {"listPolicy": {"allValues": "ALLOW"}}
    return {"constraint": constraint, **(rules or default)}


def allows(store: Store, project: str, constraint: str, value: str) -> bool:
    """Whether a list constraint lets the value through."""
    rule = effective(store, project, constraint).get("listPolicy", {})
    allowed, denied = (
        {one.removeprefix("is:") for one in rule.get(key, [])} for key in ("allowedValues", "deniedValues")
    )
    return rule.get("allValues") != "DENY" and value not in denied and (not allowed or value in allowed)

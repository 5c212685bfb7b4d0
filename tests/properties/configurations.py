"""Valid configurations of any type, drawn from its declaration."""

from functools import cache

from hypothesis import assume
from hypothesis import strategies as st

from stratiform.engine.validate import validate
from stratiform.schema import Declaration, Kind
from tests.support.driver import expand

_TEXTS = (
    *("alpha", "beta-2", "ALPHA", "600s", "2h", "2031-01-31T08:00:00Z", "10.1.0.0/24", "10.2.0.0/20", "10.1.0.5"),
    *("2001:db8::2", "2001:db8::/64", "80", "a.example.", "etl@demo.iam.gserviceaccount.com", "gs://bucket"),
    *("projects/demo/global/networks/alpha", "FREQ=DAILY", "UTC"),
)
_COMPOSER_IMAGES = tuple(f"composer-{major}-airflow-2" for major in (3, 2, 1))
_NUMBERS = (0, 1, 2, 3, 10, 30, 64, 100, 1460, 3000)
_FRACTIONS = (0, 0.1, 0.5, 1, 2, 4)
_KEYS = ("alpha", "beta", "core-parallelism", "ALPHA", "a.example.")
# What fits here depends on another argument, is part of the object's path, or could forbid a replacement.
_BY_NAME = {
    "project": ("demo", "other"),
    "subnetwork_project": ("demo", "other"),
    "region": ("us-central1",),
    "location": ("us-central1", "europe-west1"),
    "zone": ("us-central1-a", "us-central1-b"),
    "parent_nic_name": ("nic0", "nic1"),
    "partner_metadata": tuple((key, f'{{"entries": {{"n": {n}}}}}') for key in _KEYS[:2] for n in (1, 2)),
    "managed_zone": ("alpha", "beta"),
    "members": ("user:ada@example.com", "group:team@example.com"),
    "namespace_url": tuple(f"projects/demo/locations/us-central1/namespaces/{name}" for name in ("alpha", "beta")),
    "rrdatas": ("10.1.0.5", "10.1.0.6"),
    "driver_log_levels": (("root", "INFO"), ("alpha", "debug")),
    "deletion_policy": ("DELETE", "ABANDON"),
}
# These have a form that no other argument has.
_KMS_KEYS = tuple(f"projects/demo/locations/global/keyRings/main/cryptoKeys/{name}" for name in ("alpha", "beta"))
_BY_NAME |= {"kms_key": _KMS_KEYS, "boot_disk_kms_key": _KMS_KEYS, "gpu_partition_size": ("1g.5gb", "2g.10gb")}
# Google always answers with an environment's image, which decides what its other arguments mean.
_ALWAYS = {"config": (), "config.software_config": (), "config.software_config.image_version": _COMPOSER_IMAGES}
_BY_PATH = {"forwarding_config.outbound_endpoints.name": ("projects/demo/locations/us-east1/outboundEndpoints/alpha",)}
# Google creates no environment without an account.
_ALWAYS |= {"config.node_config": (), "config.node_config.service_account": ("airflow@demo.iam.gserviceaccount.com",)}
# A type needs exactly one of each of these groups, which free draws would seldom give it.
_ONE_OF = {
    "google_dataproc_batch": (("location",), ("pyspark_batch", "spark_batch", "spark_r_batch", "spark_sql_batch")),
    "google_dataproc_job": (
        tuple(f"{kind}_config" for kind in ("pyspark", "spark", "sparksql", "hadoop", "hive", "pig", "presto")),
    ),
}
_TRIES = 6


@st.composite
def configurations(draw, resource):
    """A dict as the driver takes it. Draws that break a block's rules are drawn again."""
    sparseness = draw(st.sampled_from((4, 2, 8)))
    groups = _ONE_OF.get(resource.name, ())
    chosen = {draw(st.sampled_from(group)) for group in groups}
    passed_over = {name for group in groups for name in group} - chosen
    config = _block(draw, resource.fields, resource.rules, sparseness, chosen, passed_over)
    assume(config is not None)
    return config


def _block(draw, fields, rules, sparseness, chosen=(), passed_over=()):
    for _ in range(_TRIES):
        config = {}
        for field in fields:
            needed = field.required or field.min_items or field.path in _ALWAYS or field.name in chosen
            if field.output or field.twin_of or field.path == "id" or field.name in passed_over:
                continue
            wanted = needed or draw(st.integers(0, (2 if field.fields else sparseness) - 1)) == 1
            if wanted and (value := _value(draw, field, sparseness)) is not None:
                config[field.name] = value
            elif needed:
                return None
        if not _failed(fields, rules, config):
            return config
    return None


def _failed(fields, rules, config):
    declaration = Declaration("", "", (), rules=rules)
    declaration.fields = fields
    return validate(declaration, expand(fields, config)).failed


def _value(draw, field, sparseness):
    if field.kind in (Kind.BLOCK, Kind.OBJECT):
        return _block(draw, field.fields, field.rules, sparseness)
    if field.fields:
        count = max(field.min_items, draw(st.integers(1, min(field.max_items or 2, 2))))
        items = [_block(draw, field.fields, field.rules, sparseness) for _ in range(count)]
        # Google attaches a disk only once.
        distinct = list({item.get("source") or repr(item): item for item in items if item is not None}.values())
        return distinct if len(distinct) >= max(field.min_items, 1) else None
    return draw(values_of(field))


def values_of(field):
    items = st.sampled_from(candidates(field))
    if field.kind is Kind.MAP:
        return st.lists(items, min_size=field.required, max_size=2).map(dict)
    if field.kind in (Kind.LIST, Kind.SET):
        least = max(field.min_items, field.required)
        return st.lists(items, min_size=least, max_size=max(least, min(field.max_items or 2, 2)), unique=True)
    return items


def candidates(field):
    """The values, items or pairs that pass the field's own check. A test makes sure that there are some."""
    if field.kind is Kind.FLAG:
        return (False, True)
    if field.kind is Kind.MAP:
        pool = _BY_NAME.get(field.name) or _pairs(field.element == "string")
    elif field.kind is Kind.NUMBER:
        pool = _FRACTIONS
    elif field.kind is Kind.INTEGER or field.element == "number":
        pool = _NUMBERS
    else:
        pool = (_ALWAYS | _BY_PATH).get(field.path) or _BY_NAME.get(field.name) or field.choices or _TEXTS
    return _passing(pool, field.check)


@cache
def _pairs(of_text):
    if of_text:
        return tuple((key, value) for key in _KEYS for value in ("alpha", "", "==1.0"))
    return tuple((name, ["10.1.0.5", "10.1.0.6"][:count]) for name in ("a.example.", "B.example") for count in (1, 2))


def _passing(pool, check):
    return [value for value in pool if check is None or check.passes(value)]

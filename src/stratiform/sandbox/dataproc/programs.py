"""What a job or a batch runs. The two describe that alike, under `pysparkJob` and `pysparkBatch` for example."""

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.protojson import without_zeros

_MAIN_CLASS = ("mainClass", "mainJarFileUri")
_QUERIES = ("queryFileUri", "queryList")
# Each type of program, and the fields of which it needs exactly one.
ENTRY_POINTS = {
    "pyspark": ("mainPythonFileUri",),
    "pysparkNotebook": ("notebookFileUri",),
    "sparkR": ("mainRFileUri",),
    **dict.fromkeys(("spark", "hadoop", "flink"), _MAIN_CLASS),
    **dict.fromkeys(("sparkSql", "hive", "pig", "presto", "trino"), _QUERIES),
}
MAPS = ("labels", "clusterLabels", "properties", "scriptVariables", "queryVariables", "driverLogLevels", "params")


def parsed(body: Json) -> Json:
    return without_zeros(body, maps=MAPS)


def program_of(owner: Json, suffix: str) -> Json:
    """The program's settings, with its type under "type". `suffix` is "Job" or "Batch"."""
    types = [name for name in ENTRY_POINTS if name + suffix in owner]
    if len(types) != 1:
        raise invalid(f"A {suffix.lower()} needs exactly one type, such as pyspark{suffix}, but has {len(types)}.")
    settings: Json = owner[types[0] + suffix]
    choices = ENTRY_POINTS[types[0]]
    if sum(bool(settings.get(field)) for field in choices) != 1:
        raise invalid(f"{types[0]}{suffix} needs {'exactly one of ' * (len(choices) > 1)}{' and '.join(choices)}.")
    return {"type": types[0], **settings}


def spark_properties(prefixed: dict[str, str]) -> dict[str, str]:
    """Spark's own among properties that start with a file's prefix, as a cluster's and a batch's do."""
    return {name.removeprefix("spark:"): value for name, value in prefixed.items() if name.startswith("spark:")}

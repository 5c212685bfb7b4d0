"""Where two states, cloud objects or lists of requests differ, once what is random or meaningless is taken out."""

import json
import re

from stratiform.schema import Kind

_RANDOM_TEXT = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",  # UUIDs
    r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+]\d\d:\d\d)",  # times
    r"\d{13,}",  # numeric ids
    r"(?<![\d.])\d+\.\d+\.\d+\.\d+(?![\d.])",  # addresses, which go to whoever asks first
    r"ns-cloud-[a-e]",  # name servers, likewise
)
_RANDOM_KEYS = re.compile(r"(?i)fingerprint$|^etag$")
_MEANINGLESS_PARAMETERS = ("alt", "prettyPrint", "requestId")


class Scrubber:
    """Masks random text, unless the configuration itself holds it."""

    def __init__(self, cases, patterns, sandbox_urls):
        self._configured = json.dumps([(case.config, case.updates) for case in cases])
        self._random = re.compile("|".join(f"(?:{pattern})" for pattern in (*patterns, *_RANDOM_TEXT)))
        self._own_address = re.compile("|".join(map(re.escape, sandbox_urls)))

    def __call__(self, value):
        if isinstance(value, dict):
            return {self(k): "<random>" if v and _RANDOM_KEYS.search(k) else self(v) for k, v in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, bool) or not value:
            return value
        # Google's JSON takes a number as text too.
        text = value if isinstance(value, str) else f"{value:.15g}"
        text = self._own_address.sub("https://www.googleapis.com", text)
        text = "<random>" if not isinstance(value, str) and value > 1e12 else text
        return self._random.sub(lambda found: found[0] if found[0] in self._configured else "<random>", text)


def state_differences(fields, theirs, ours, above=""):
    """On upstream's attributes alone. Blank values are all equal, but a block of them is not a missing block."""
    for field in fields:
        if field.name not in theirs:
            continue
        path, left, right = above + field.name, theirs[field.name], ours.get(field.name)
        if not left and not right:
            continue
        if field.kind is Kind.OBJECT:
            yield from state_differences(field.fields, left or {}, right or {}, f"{path}.")
        elif field.fields and len(left or ()) == len(right or ()):
            if field.as_set:
                shared = left[0].keys()
                left, right = (_in_order([{k: item[k] for k in shared} for item in side]) for side in (left, right))
            for pair in zip(left, right, strict=True):
                yield from state_differences(field.fields, *pair, f"{path}.")
        elif field.kind is Kind.MAP:
            yield from json_differences(left, right, path)
        elif left != right and not (field.kind is Kind.SET and sorted(left or ()) == sorted(right or ())):
            yield path, left, right


def json_differences(theirs, ours, path="", unordered=()):
    """Null, "" and empty collections count as absent. False and 0 do not, since an API's default may be otherwise."""
    theirs, ours = _pruned(theirs), _pruned(ours)
    if theirs == ours:
        return
    if isinstance(theirs or {}, dict) and isinstance(ours or {}, dict) and (theirs or ours):
        for key in sorted({*(theirs or ()), *(ours or ())}):
            inner = f"{path}.{key}" if path else key
            yield from json_differences((theirs or {}).get(key), (ours or {}).get(key), inner, unordered)
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        if path.rpartition(".")[2] in unordered:
            theirs, ours = _in_order(theirs), _in_order(ours)
        for pair in zip(theirs, ours, strict=True):
            yield from json_differences(*pair, path, unordered)
    elif not theirs and not ours:
        yield f"{path} {'absent->zero' if theirs is None else 'zero->absent'}", theirs, ours
    else:
        yield path, theirs, ours


def unordered_keys(declaration):
    """The API's names for lists that are sets or maps in HCL, and so are sent in no particular order."""
    fields = [field for field in declaration.by_path.values() if field.keys]
    return {"items"} | {field.keys[-1] for field in fields if field.kind is Kind.SET or field.as_set or field.unordered}


def summarise(writes, object_path):
    """The writes to one object, by verb: how many, and their parameters and bodies laid over one another."""
    verbs = {}
    for write in writes:
        suffix = write["path"].removeprefix(object_path)
        if suffix == write["path"]:
            suffix = "" if object_path.startswith(suffix) else "/" + suffix.rpartition("/")[2]
        verb = verbs.setdefault(write["method"] + suffix, {"count": 0, "query": {}, "body": {}})
        query = {name: value for name, value in write["query"].items() if name not in _MEANINGLESS_PARAMETERS}
        if mask := query.get("updateMask"):
            paths = set(mask.replace("_", "").lower().split(","))
            query["updateMask"] = sorted(paths.union(verb["query"].get("updateMask", ())))
        verb["count"] += 1
        verb["query"] |= query
        verb["body"] = _laid_over(verb["body"], write["body"] or {})
    return verbs


def _laid_over(below, above):
    if not isinstance(below, dict) or not isinstance(above, dict):
        return above
    return below | {key: _laid_over(below.get(key), value) for key, value in above.items()}


def _pruned(value):
    if isinstance(value, dict):
        value = {key: kept for key, item in value.items() if (kept := _pruned(item)) is not None}
    elif isinstance(value, list):
        value = [_pruned(item) for item in value]
    return None if value in ("", [], {}) else value


def _in_order(items):
    def content(value):
        if isinstance(value, dict):
            return {key: content(item) for key, item in value.items() if item}
        return value

    return sorted(items, key=lambda item: json.dumps(content(item), sort_keys=True))

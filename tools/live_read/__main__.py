"""Imports a Google project's objects into scratch plans, and reports what Stratiform gets wrong. It only reads."""

import argparse
import json
import sys
import tempfile
import textwrap
from collections import defaultdict
from itertools import islice
from pathlib import Path

from stratiform.catalog import RESOURCES
from stratiform.engine import Provider
from stratiform.values import Problem
from tools.live_read.fields import unknown_fields
from tools.live_read.finding import Finder, Found
from tools.live_read.importing import Importer
from tools.live_read.redacting import Redactor
from tools.live_read.relay import Relay, relaying


def _options() -> argparse.Namespace:
    def name(text: str) -> str:
        return text.strip().rstrip("/").rpartition("/")[2].lower()

    parser = argparse.ArgumentParser("python -m tools.live_read", description=__doc__)
    parser.add_argument("project", type=name, help="the project's id")
    parser.add_argument("--region", type=name, action="append", default=[], help="look only here; may be repeated")
    parser.add_argument("--type", choices=RESOURCES, metavar="TYPE", action="append", help="only this resource type")
    parser.add_argument("--limit", type=int, default=20, help="the most objects of one type (default: 20)")
    parser.add_argument("--cli", choices=("tofu", "terraform"), default="tofu")
    parser.add_argument("--save", type=Path, metavar="DIR", help="save the responses here, with your text replaced")
    options = parser.parse_args()
    if options.limit < 1:
        parser.error("--limit must be 1 or more")
    if options.save:
        options.save = options.save.expanduser()
        options.save.mkdir(parents=True, exist_ok=True)
        if any(options.save.iterdir()):
            parser.error(f"{options.save} is not empty")
    return options


def _report(status: str, claim: str, *details: str) -> None:
    print(f"{status:8}{claim}", *(textwrap.indent(detail, " " * 10) for detail in details), sep="\n", flush=True)


def _find(finder: Finder, types: list[str], limit: int) -> list[Found]:
    objects = []
    for name in types:
        found = list(islice(finder.find(RESOURCES[name].resource), limit + 1))
        more = ", and more that --limit leaves out" if len(found) > limit else ""
        _report("found", f"{len(found[:limit])} of {name}{more}")
        objects += found[:limit]
    # An API that is turned off refuses in every region, and one line says enough.
    refusals = defaultdict(list)
    for path, error in finder.unlisted.items():
        refusals[path.rpartition("/")[2], error.status].append(error)
    for (collection, _), errors in refusals.items():
        _report("skipped", f"{len(errors)} of the lists of {collection}. The first:", errors[0].detail)
    return objects


def _report_unknown_fields(objects: list[Found]) -> None:
    unknown = defaultdict(set)
    for found in objects:
        unknown[found.resource.name] |= unknown_fields(found.resource.fields, found.body or {})
    for name, paths in unknown.items():
        if paths:
            _report("note", f"{name} declares none of these response fields:", *sorted(paths))


def _save(relay: Relay, directory: Path) -> None:
    redactor, files = Redactor(), defaultdict(list)
    for (service, path), body in relay.responses.items():
        files[service].append(redactor.exchange(service, path, body))
    for service, exchanges in files.items():
        (directory / f"{service}.json").write_text(json.dumps(exchanges, indent=2) + "\n")
    print(f"Saved {len(relay.responses)} responses in {directory}. Read them before you share them.")


def main() -> int:
    options = _options()
    cloud = Provider({"project": options.project}).cloud
    finder = Finder(cloud, options.project, options.region)
    objects = _find(finder, options.type or list(RESOURCES), options.limit)
    if not objects:
        sys.exit(f"Nothing was found in {options.project}, so nothing was checked.")
    failures = 0
    with tempfile.TemporaryDirectory(prefix="stratiform-live") as scratch, relaying(cloud) as relay:
        importer = Importer(Path(scratch), options.cli, options.project, relay.environment)
        for found, failure, details in importer.check(objects):
            failures += bool(failure)
            claim = f"{found.resource.name} {found.id} {failure or 'decodes and plans no change'}"
            _report("FAILED" if failure else "ok", claim, *details)
    if relay.refused:
        _report("FAILED", "The provider tried more than GET, and these requests were not sent:", *relay.refused)
    _report_unknown_fields(objects)
    print(f"{len(objects) - failures} of {len(objects)} objects passed.")
    if options.save:
        _save(relay, options.save)
    return int(bool(failures or relay.refused))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Problem, OSError) as failure:
        sys.exit(f"Error: {failure}")
    except KeyboardInterrupt:
        sys.exit("Interrupted.")

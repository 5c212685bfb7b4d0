"""A stand-in for a configuration's directory, in which Terraform sees the same files but the sandbox's backend.

The mirror repeats the directory's whole path. Each level links to the real entries, so relative paths lead where they
always did. The files of the configuration and its modules are copies, since a `local_file` would write through a link.
Nothing is ever written to the real directory, so there is nothing to put back after a crash.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.session import copies, shims, sign_in
from stratiform.sandbox.session.shims import RUNS

# Override files apply in name order, and "~" sorts after every other ASCII character.
_OVERRIDE = "~sandbox_override.tf.json"
_SIGN_IN_OVERRIDE = "~sandbox_sign_in_override.tf.json"
_COPIES = "copies.json"
_WRITTEN = "written.json"
_LOCK_FILE = ".terraform.lock.hcl"
_STATE_FILES = ("terraform.tfstate", "terraform.tfstate.backup", "terraform.tfstate.d", "errored.tfstate")
_LEFT_OUT = (".terraform", _LOCK_FILE, _OVERRIDE, _SIGN_IN_OVERRIDE, *_STATE_FILES)


class Mirror:
    def __init__(self, data: Path, real: Path, real_data_directory: str) -> None:
        self._data = data
        self.real = real
        self.installed = real / real_data_directory
        # Relative, so that state follows a project that is moved together with its data directory.
        key = hashlib.sha256(os.fsencode(os.path.relpath(real, data))).hexdigest()[:12]
        self._home = data / RUNS / key
        self._root = self._home / "mirror"
        self.state = self._home / "terraform.tfstate"
        self.workspaces = self._home / "workspaces"
        self.path = self._twin(real)
        self._own = self.path / ".terraform"

    def prepare(self, program: str, environment: Mapping[str, str]) -> None:
        with self._locked():
            self._copy()
            suffixes = [".tf"] if Path(program).name.startswith("terraform") else [".tf", ".tofu"]
            token = environment.get("STRATIFORM_SANDBOX_TOKEN", sign_in.TOKEN)
            _write(self.path / _SIGN_IN_OVERRIDE, sign_in.override(self.real, suffixes, token))
            self._carry_over_init(program, environment)

    def workspace(self) -> str:
        """The one that is selected."""
        return _read(self._own / "environment").strip() or "default"

    def modules(self) -> set[Path]:
        """The directories of the root module and of every module that it calls."""
        modules = json.loads(_read(self._own / "modules/modules.json") or "{}").get("Modules") or []
        return {self.path, *(self.path / module["Dir"] for module in modules)}

    def escape(self, name: str) -> Path | None:
        """The real file that a write to this name would reach, or None if the write stays in the mirror."""
        path = copies.real_path(self.path / name)
        return None if path.is_relative_to(self._data / RUNS) else path

    def copy_too(self, files: Collection[Path]) -> None:
        """Keep writes to these real files in the mirror, from now on."""
        with self._locked():
            names = {os.path.relpath(path, self.real) for path in (*self._written(), *files)}
            _write(self._home / _WRITTEN, json.dumps(sorted(names)))
            self._copy()

    def _written(self) -> list[Path]:
        return [copies.real_path(self.real / name) for name in json.loads(_read(self._home / _WRITTEN) or "[]")]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._root.mkdir(parents=True, exist_ok=True)
        with (self._home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _twin(self, real: Path) -> Path:
        return self._root / real.relative_to(real.anchor)

    def _copy(self) -> None:
        """Copy the chosen files and link the rest. What a run wrote to a copy lasts until the original changes."""
        left_out = {self._data, self._data / RUNS, *(self.real / name for name in _LEFT_OUT)}
        chosen = copies.choose(self.real, left_out, self._written())
        earlier, versions = _copies(self._home), {}
        # Sorted, a directory comes before what it holds, and so removes any old link that stands in their place.
        for source in sorted(chosen):
            twin = self._twin(source)
            if source.is_dir() != twin.is_dir():
                _remove(twin)
            if source.is_dir():
                self._link(source, chosen, left_out)
                continue
            name = str(twin.relative_to(self._root))
            versions[name] = _version(source)
            if earlier.get(name) != versions[name] or not twin.exists():
                _remove(twin)
                shutil.copy2(source, twin)
        for name in earlier.keys() - versions.keys():
            if _is_own_file(self._root / name):
                (self._root / name).unlink()
        _write(self._home / _COPIES, json.dumps(versions))

    def _link(self, real: Path, chosen: Collection[Path], left_out: Collection[Path]) -> None:
        """Link a directory's other entries. A link of the user's to something that is copied leads to the copy."""
        mirror = self._twin(real)
        mirror.mkdir(exist_ok=True)
        wanted = {}
        with suppress(PermissionError):
            for entry in real.iterdir():
                if entry not in chosen and entry not in left_out:
                    target = copies.real_path(entry)
                    wanted[entry.name] = self._twin(target) if target in chosen else entry
        for entry in mirror.iterdir():
            if entry.is_symlink() and entry.readlink() == wanted.get(entry.name):
                del wanted[entry.name]
            elif entry.is_symlink() or entry.name in wanted:
                _remove(entry)
        for name, target in wanted.items():
            (mirror / name).symlink_to(target)

    def _carry_over_init(self, program: str, environment: Mapping[str, str]) -> None:
        """Borrow the providers and modules that `init` downloaded outside, whenever they have changed."""
        backend = {"local": {"path": str(self.state), "workspace_dir": str(self.workspaces)}}
        override = json.dumps({"terraform": {"backend": backend}})
        modules = self.installed / "modules"
        copied = {
            self.path / _LOCK_FILE: _read(self.real / _LOCK_FILE),
            self._own / "environment": _read(self.installed / "environment"),
            self._own / "modules/modules.json": _read(modules / "modules.json"),
            self.path / _OVERRIDE: override,
        }
        providers = sorted(self.installed.glob("providers/*/*/*/*/*/"))
        downloads = {source: _version(source) for source in sorted(modules.glob("*/"))}
        stamp, contents = self._own / "carried-over", repr([program, providers, downloads, copied])
        if _read(stamp) == contents:
            return
        _remove(self._own)
        self._start_backend(program, override, environment)
        for source in providers:
            link = self._own / source.relative_to(self.installed)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)
        for source in downloads:
            # Copies, since a module may write to its own directory.
            copy = self._own / source.relative_to(self.installed)
            shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", ".terraform", RUNS))
        for path, text in copied.items():
            _remove(path)
            if text:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)
        stamp.write_text(contents)

    def _start_backend(self, program: str, override: str, environment: Mapping[str, str]) -> None:
        """`init` on the backend alone needs no provider and takes a moment."""
        plain = {name: value for name, value in environment.items() if not name.startswith(("TF_CLI_ARGS", "TF_WORK"))}
        with tempfile.TemporaryDirectory(dir=self._home) as scratch:
            Path(scratch, _OVERRIDE).write_text(override)
            arguments = [f"-chdir={scratch}", "init", "-input=false", "-no-color"]
            result = subprocess.run(
                [program, *arguments],
                env=shims.noting([program], arguments, {**plain, "TF_DATA_DIR": str(Path(scratch, "data"))}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            # It goes on to look for the providers that existing state names, and may fail there, harmlessly.
            recorded = Path(scratch, "data/terraform.tfstate")
            if not recorded.exists():
                raise Refusal(f"{program} could not start a local backend: {' '.join(result.stderr.split())}")
            self._own.mkdir()
            recorded.rename(self._own / recorded.name)


def remove_links(data: Path) -> None:
    """Between runs, leave no links for other tools to follow out of the data directory, and no mere copies."""
    for root in (data / RUNS).glob("*/mirror"):
        for name, version in _copies(root.parent).items():
            if _is_own_file(root / name) and _version(root / name) == version:
                (root / name).unlink()
        for directory, subdirectories, files in os.walk(root):
            for name in (*subdirectories, *files):
                if Path(directory, name).is_symlink():
                    Path(directory, name).unlink()
            subdirectories[:] = [name for name in subdirectories if name != ".terraform"]


def remove_runs(data: Path) -> None:
    """Remove every mirror, with its Terraform state, and gcloud's settings."""
    try:
        _remove(data / RUNS)
    except OSError as error:
        raise Refusal(f"Cannot remove {data / RUNS}: {error}.") from error


def _is_own_file(path: Path) -> bool:
    """Not one of the user's, reached through a link."""
    return path.is_file() and path.resolve() == path


def _version(path: Path) -> str:
    status = path.stat()
    return f"{status.st_mtime_ns} {status.st_size} {status.st_mode}"


def _copies(home: Path) -> dict[str, str]:
    """The version that each of a mirror's copies was made from."""
    return dict(json.loads(_read(home / _COPIES) or "{}"))


def _write(path: Path, text: str) -> None:
    """All at once, because another run may be reading. No text means no file."""
    if not text:
        path.unlink(missing_ok=True)
    elif _read(path) != text:
        draft = path.with_name(f".{path.name}.draft")
        draft.write_text(text)
        draft.replace(path)


def _read(path: Path) -> str:
    return path.read_text() if path.is_file() else ""


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

"""`stratiform generate`: the Ansible collection and the InSpec resource pack."""

from pathlib import Path
from typing import Annotated

import typer

from stratiform.values import Problem

NOTICE = "Written by `stratiform generate`, which overwrites any edit."
_HEAD_BYTES = 200

app = typer.Typer(help="Write the Ansible collection or the InSpec resource pack.", no_args_is_help=True)
Directory = Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")]


@app.command(epilog="\b\nExample:\n  stratiform generate ansible ~/.ansible/collections")
def ansible(directory: Directory) -> None:
    """Write the Ansible collection stratiform.gcp in DIR/ansible_collections."""
    from stratiform.ansible.collection import FOLDER, collection

    root = directory.expanduser() / FOLDER
    write(root, collection(NOTICE))
    print(f"Wrote the collection stratiform.gcp in {root}")


@app.command(epilog="\b\nExample:\n  stratiform generate inspec stratiform-pack")
def inspec(directory: Directory) -> None:
    """Write an InSpec resource pack in DIR."""
    from stratiform.inspec.pack import pack

    write(directory.expanduser(), pack(NOTICE))
    print(f"Wrote the resource pack in {directory}")


def write(root: Path, files: dict[str, str]) -> None:
    """Replaces what an earlier run wrote, and touches no other file."""
    texts = {root / name: text for name, text in files.items()}
    for path in texts:
        if path.exists() and not _is_ours(path):
            raise Problem("Nothing was written", f"{path} exists, and is not ours. Move it, or use another directory.")
    for folder, suffix in {(path.parent, path.suffix) for path in texts}:
        folder.mkdir(parents=True, exist_ok=True)
        for stale in filter(_is_ours, set(folder.glob(f"*{suffix}")) - texts.keys()):
            stale.unlink()
    for path, text in texts.items():
        path.write_text(text, "utf-8")


def _is_ours(path: Path) -> bool:
    return path.is_file() and NOTICE.encode() in path.read_bytes()[:_HEAD_BYTES]

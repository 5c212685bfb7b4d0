"""What outlives an environment. We name it, and delete none of it."""

import shlex

from stratiform.engine import PrivateState
from stratiform.engine.private_state import FILLED
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.image import generation
from stratiform.values import Diagnostic, State, as_text, warning


def retained_storage(state: State, private: PrivateState) -> Diagnostic | None:
    """The warning for a deleted environment. It tells how to delete a bucket only if Composer made it for this one."""
    bucket = paths.BUCKET.text(state) or paths.DAG_FOLDER.text(state).removeprefix("gs://").partition("/")[0]
    notes = []
    if bucket:
        note = f"The bucket gs://{bucket} still holds its DAGs, plugins, data and logs, and is still billed."
        if "storage_config" in private[FILLED]:
            note += f" To delete it, run `gcloud storage rm --recursive {shlex.quote(f'gs://{bucket}')}`."
        notes.append(note)
    if generation(state) == 2:
        notes.append(
            "The persistent disk of its task queue may remain too, and would block the project's teardown. Look for "
            f"it with `gcloud compute disks list --project {shlex.quote(as_text(state['project']))} "
            "--filter='name~pvc- AND -users:*'`."
        )
    summary = f"Deleting the environment {state['name']} left storage behind"
    return warning(summary, "\n\n".join(notes)) if notes else None

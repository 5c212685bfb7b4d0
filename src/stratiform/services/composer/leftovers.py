"""What outlives an environment. We name it, and delete none of it."""

import shlex

from stratiform.services.composer.image import generation
from stratiform.values import State, dig


def leftovers(state: State, *, made_bucket: bool) -> str:
    """`made_bucket` says that Composer made the bucket for this environment, so nothing else needs it."""
    folder = dig(state, "config.dag_gcs_prefix") or ""
    bucket = dig(state, "storage_config.bucket") or folder.removeprefix("gs://").partition("/")[0]
    notes = []
    if bucket:
        note = f"The bucket gs://{bucket} still holds its DAGs, plugins, data and logs, and is still billed."
        if made_bucket:
            note += f" To delete it, run `gcloud storage rm --recursive {shlex.quote(f'gs://{bucket}')}`."
        notes.append(note)
    if generation(state) == 2:
        notes.append(
            "The persistent disk of its task queue may remain too, and would block the project's teardown. Look for "
            f"it with `gcloud compute disks list --project {shlex.quote(state['project'])} "
            "--filter='name~pvc- AND -users:*'`."
        )
    return "\n\n".join(notes)

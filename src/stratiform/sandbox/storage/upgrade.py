"""Opening a store from the first release, which kept each object's content in a row."""

import base64

from stratiform.sandbox.core import World
from stratiform.sandbox.storage import contents, generations
from stratiform.sandbox.storage.api import OBJECT
from stratiform.sandbox.storage.buckets import SERVICE

_INLINE_CONTENT = "storage.content"


@SERVICE.on_start
def move_contents_to_files(world: World) -> None:
    """Each object has a transaction of its own, so a start that is interrupted loses nothing."""
    store = world.store
    while row := next(store.rows(_INLINE_CONTENT), None):
        with contents.written(store, [base64.b64decode(row.body["base64"])]) as content, store.transaction():
            if stored := store.get(OBJECT, row.name):
                generations.put(store, stored | content)
            store.delete(_INLINE_CONTENT, row.name)

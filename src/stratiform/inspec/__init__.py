"""The front end for InSpec: it writes a resource pack, which reads objects with `stratiform get` and `list`."""

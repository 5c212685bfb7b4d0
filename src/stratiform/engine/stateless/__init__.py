"""Making an object match a configuration from plain Python, with no stored state.

A configuration is a dict that leaves out what is unset, with a bare dict for a single block. An argument that it leaves
out keeps its live value. An empty value clears one, and an empty list removes a block.
"""

from stratiform.engine.stateless.operations import carry_out, ensure, preview, preview_removal, remove

__all__ = ["carry_out", "ensure", "preview", "preview_removal", "remove"]

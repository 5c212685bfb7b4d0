"""What several services share.

Its lookups find at plan what would fail minutes into an apply. Any value may be unknown or blank, and any lookup may
fail: then nothing is said. The project is the resource's own.
"""

"""The `stratiform` command."""

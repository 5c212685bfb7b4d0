"""Doing: the only code that writes to Google. It runs a plan's steps."""

from stratiform.engine.runner.applying import apply

__all__ = ["apply"]

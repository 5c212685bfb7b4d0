"""Declarations and their hooks, one package per Google service."""

"""The live check that only reads."""

"""Build a release. docs/releasing.md says what it holds and how to publish it."""

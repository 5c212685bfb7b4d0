"""A local stand-in for the Google Cloud APIs that a data platform uses.

`core` is what services are written on, `server` puts them on a port, and `session` runs commands against them.
`spark` runs jobs. Every other package here is a service, found by its `SERVICE` or `SERVICES`.
"""

"""The HTTP server: guards, faults, the request log and the page."""

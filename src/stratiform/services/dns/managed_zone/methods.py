"""A zone's API methods. The PUT replaces the whole zone, and must repeat its outputs."""

from stratiform.schema import Body, Method, Patch, Response

CREATE = Method("POST", "{parent}", Response.OBJECT)
DELETE = Method("DELETE", "{self}", Response.EMPTY)
CHANGE = Method("POST", "{self}/changes", Response.DNS_CHANGE)
PUT = Patch(
    Method("PUT", "{self}", Response.DNS_OPERATION), body=Body.WHOLE, always=("id", "creationTime", "nameServers")
)

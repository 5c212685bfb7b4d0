"""A policy's methods. None takes a request id or starts an operation."""

from stratiform.schema import Body, Method, Patch, Response

CREATE = Method("POST", "{parent}", Response.OBJECT)
DELETE = Method("DELETE", "{self}", Response.EMPTY)
UPDATE = Patch(Method("PUT", "{self}", Response.OBJECT), body=Body.WHOLE)

"""A job's methods. None starts an operation, so only the job's state tells how far it has got."""

from stratiform.schema import Method, RequestId, Response

SUBMIT = Method("POST", "{parent}:submit", Response.OBJECT, RequestId.BODY)
CANCEL = Method("POST", "{self}:cancel", Response.OBJECT)
DELETE = Method("DELETE", "{self}", Response.EMPTY)

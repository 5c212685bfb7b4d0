"""A batch's methods. The operation of a create lasts until the batch has ended."""

from stratiform.schema import Method, RequestId, Response

CREATE = Method("POST", "{parent}", Response.OPERATION, RequestId.QUERY)
DELETE = Method("DELETE", "{self}", Response.EMPTY)

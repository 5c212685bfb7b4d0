"""Topics and their subscriptions."""

import re
from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.core import Deferred, ErrorShape, Json, Request, Service, World, invalid, listing, page, step
from stratiform.sandbox.iam.policies import serve_policies
from stratiform.sandbox.protojson import duration, seconds
from stratiform.sandbox.standard import StandardCollection

SERVICE = Service(
    name="pubsub",
    title="Pub/Sub",
    base="/pubsub/v1/",
    discovery="pubsub.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_PUBSUB_CUSTOM_ENDPOINT": "/pubsub/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB": "/pubsub/",
    },
)

_ID = r"(?!goog)[A-Za-z][-A-Za-z0-9_.~+%]{2,254}"
_SHORTEST_RETENTION, _LONGEST_RETENTION = 600, 31 * 86_400
_DELIVERIES = ("pushConfig", "bigqueryConfig", "cloudStorageConfig")


def _check_retention(body: Json) -> None:
    if retention := body.get("messageRetentionDuration"):
        length = seconds(retention, "messageRetentionDuration", _SHORTEST_RETENTION, _LONGEST_RETENTION)
        body["messageRetentionDuration"] = duration(length)


def _subscribed_to(topic: str) -> str:
    return f"subscribed-to:{topic}"


class Topics(StandardCollection):
    id_pattern = _ID

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        _check_retention(body)

    def removal(self, name: str) -> Deferred:
        return _remove_topic(name)


class Subscriptions(StandardCollection):
    id_pattern = _ID
    required = ("topic",)
    fixed = ("topic", "filter")
    defaults: ClassVar = {"messageRetentionDuration": "604800s", "pushConfig": {}, "state": "ACTIVE"}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        if not old:
            body["topic"] = _existing_topic(request.world, body["topic"])
        elif body.get("enableMessageOrdering", False) != old.get("enableMessageOrdering", False):
            raise invalid("enableMessageOrdering cannot be changed.")
        _check_retention(body)
        body["ackDeadlineSeconds"] = body.get("ackDeadlineSeconds") or 10
        if not 10 <= body["ackDeadlineSeconds"] <= 600:
            raise invalid(f"ackDeadlineSeconds must be from 10 to 600, but is {body['ackDeadlineSeconds']}.")
        # A policy with no ttl means that the subscription never expires.
        if ttl := body.setdefault("expirationPolicy", {"ttl": "2678400s"}).get("ttl"):
            seconds(ttl, "expirationPolicy.ttl", 86_400)
        if "retryPolicy" in body:
            body["retryPolicy"] = {"minimumBackoff": "10s", "maximumBackoff": "600s", **body["retryPolicy"]}
        if policy := body.get("deadLetterPolicy"):
            policy["maxDeliveryAttempts"] = policy.get("maxDeliveryAttempts") or 5
            if not 5 <= policy["maxDeliveryAttempts"] <= 100:
                raise invalid("deadLetterPolicy.maxDeliveryAttempts must be from 5 to 100.")
        if sum(bool(body.get(delivery)) for delivery in _DELIVERIES) > 1:
            raise invalid(f"A subscription can have only one of {', '.join(_DELIVERIES)}.")

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [_subscribed_to(body["topic"])]


TOPICS = Topics(SERVICE, "projects/{project}/topics").serve()
TOPICS.show("Pub/Sub topics", {"Retention": "messageRetentionDuration", "Key": "kmsKeyName"})
serve_policies(TOPICS)
SUBSCRIPTIONS = Subscriptions(SERVICE, "projects/{project}/subscriptions").serve()
SUBSCRIPTIONS.show("Pub/Sub subscriptions", {"Topic": "topic", "Push endpoint": "pushConfig.pushEndpoint"})
serve_policies(SUBSCRIPTIONS)


def _existing_topic(world: World, reference: str) -> str:
    match = re.fullmatch(r"projects/([\w.:-]+)/topics/([^/]+)", reference)
    if not match:
        raise invalid(f"The topic '{reference}' must look like projects/P/topics/T.")
    return str(TOPICS.require(world, f"projects/{world.project(match[1])}/topics/{match[2]}")["name"])


@SERVICE.get(f"{TOPICS.path}/{{id}}/subscriptions")
def list_subscriptions_of_topic(request: Request) -> Json:
    found, token = page(request, SUBSCRIPTIONS.kind, tag=_subscribed_to(TOPICS.addressed(request).name))
    return listing("subscriptions", ([one["name"] for one in found], token))


@step("pubsub.remove_topic")
def _remove_topic(world: World, name: str) -> None:
    """As on Google, the topic's subscriptions outlive it."""
    for row in world.store.tagged(_subscribed_to(name)):
        SUBSCRIPTIONS.save(world, row.name, row.body | {"topic": "_deleted-topic_"})
    world.store.delete(TOPICS.kind, name)

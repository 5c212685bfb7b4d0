"""Pub/Sub: topics and subscriptions. No message is published or delivered."""

from stratiform.sandbox.pubsub.topics import SERVICE

__all__ = ["SERVICE"]

"""Times as the store keeps them."""

from datetime import UTC, datetime


def now() -> datetime:
    """Plain UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)

"""What table definitions share."""

from typing import Any

from sqlmodel import Field


def key(**options: Any) -> Any:
    """A column of the primary key. The writer supplies its values."""
    return Field(primary_key=True, sa_column_kwargs={"autoincrement": False}, **options)

from sqlmodel import SQLModel

from evisynth.schema.base import key


class StoreFormat(SQLModel, table=True):
    __tablename__ = "store_format"

    version: int = key()


class Review(SQLModel, table=True):
    name: str = key()

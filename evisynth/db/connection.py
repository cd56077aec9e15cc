"""An open store: queries, and checked bulk writes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb

from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.schema.vocabulary import DEFAULT_REVIEW

if TYPE_CHECKING:
    import pandas as pd

Parameters = Sequence[Any] | Mapping[str, Any] | None


class Rows(NamedTuple):
    """A query's result, without pandas."""

    columns: list[str]
    values: list[tuple[Any, ...]]


class Connection:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Parameters = None) -> None:
        self._connection.execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = None) -> Rows:
        result = self._connection.execute(sql, parameters)
        return Rows([column[0] for column in result.description or []], result.fetchall())

    def column(self, sql: str, parameters: Parameters = None) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters).values]

    def frame(self, sql: str, parameters: Parameters = None) -> pd.DataFrame:
        """The result with text as `str`, and whole numbers as `Int64` or the like where some are missing."""
        result = self._connection.execute(sql, parameters)
        text = [str(column[1]) == "VARCHAR" for column in result.description or []]
        frame = result.df()
        return frame.astype(dict.fromkeys(frame.columns[text], "str"))

    def remembering(self) -> Connection:
        return _Remembering(self._connection)

    def next_id(self, table: str, column: str) -> int:
        return int(self.column(f"select coalesce(max({column}), 0) + 1 from {table}")[0])

    def insert(self, table: str, frame: pd.DataFrame) -> None:
        """Add the frame's rows. NaN is stored as NULL, and so is a column that the frame lacks."""
        if frame.empty:
            return
        types = {row[0]: row[1] for row in self.rows(f"describe {table}").values}
        for name in frame.columns:
            # DuckDB would round 3.7 into an integer column without a word.
            if "INT" in types[name] and (frame[name].dropna().astype(float) % 1 != 0).any():
                raise ValueError(f"{table}.{name} holds whole numbers")
        self._connection.register("incoming", frame)
        self._connection.execute(f"insert into {table} by name select * from incoming")
        self._connection.unregister("incoming")

    def save(self, frames: Mapping[str, pd.DataFrame]) -> None:
        for table, frame in frames.items():
            self.insert(table, frame)

    def add_review(self, name: str | None) -> str:
        """The review that a write goes to, created if it is new."""
        name = (name or "").strip() or DEFAULT_REVIEW
        self.execute("insert or ignore into review values (?)", [name])
        return name

    def reviews(self) -> list[str]:
        return self.column("select name from review order by name")

    def review(self, name: str | None = None) -> str:
        """The review that a read uses: the one named, else the only one, else `default`."""
        reviews = self.reviews()
        if not reviews:
            raise NothingToShow("The store holds no review yet. Start with `synth ingest` or `synth screen import`.")
        chosen = name or (reviews[0] if len(reviews) == 1 else DEFAULT_REVIEW)
        if chosen in reviews:
            return chosen
        cause = f'There is no review "{name}".{did_you_mean(name, reviews)}' if name else "Reviews are never pooled."
        raise SynthError(f"{cause} Give --review with one of: {', '.join(reviews)}.")


class _Remembering(Connection):
    """For a store that cannot change: each frame is queried once."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__(connection)
        self._frames: dict[tuple[str, str], pd.DataFrame] = {}

    def frame(self, sql: str, parameters: Parameters = None) -> pd.DataFrame:
        if (query := (sql, repr(parameters))) not in self._frames:
            self._frames[query] = super().frame(sql, parameters)
        return self._frames[query].copy(deep=False)

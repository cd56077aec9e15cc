"""Names of stored audits, which are unique within each kind."""

from itertools import count

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import SynthError


def check_name(store: Store, table: str, name: str | None) -> None:
    """Refuse, before the work starts, a name that the user chose and that `table` already holds."""
    if name is not None and not name.strip():
        raise SynthError("The name is empty. Give one, or leave out --name.")
    if name is None or not store.exists():
        return
    with store.read() as db:
        if unique_name(db, table, name) != name:
            raise SynthError(
                f'The store already has an audit named "{name}". Choose another --name, '
                "or take the old one out with `synth remove`."
            )


def unique_name(db: Connection, table: str, wanted: str) -> str:
    """`wanted`, or else the first of `wanted-2`, `wanted-3`, ... that is free. Call it inside the write."""
    taken = set(db.column(f"select name from {table}"))
    numbered = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)

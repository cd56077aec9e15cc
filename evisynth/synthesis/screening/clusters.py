"""What the links between records come to once the user's rulings are applied."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

Link = Sequence[int]
Ruling = tuple[int, int, bool]


def cluster(preferred: Iterable[int], links: Sequence[Link], rulings: Sequence[Ruling] = ()) -> dict[int, int]:
    """For each duplicate, the record that stands for it: the one of its group that comes first in `preferred`.

    A ruling is (record, record, same), oldest first. Rulings outrank links, and a newer ruling an older one.

    >>> cluster([1, 2, 3], [(1, 2), (2, 3)]), cluster([1, 2, 3], [(1, 2), (2, 3)], [(1, 2, False), (2, 3, False)])
    ({2: 1, 3: 1}, {3: 1})
    """
    groups = _Partition()
    for first, second, same in reversed(rulings):
        groups.join(first, second) if same else groups.keep_apart(first, second)
    cut = [link for link in links if not groups.join(*link)]
    if cut:
        # Two records that were linked only through a third stay together when the third is taken out.
        linked = _Partition()
        for link in links:
            linked.join(*link)
        for group in {linked.group(link[0]) for link in cut}:
            members = sorted(linked.members[group])
            for first, second in product(members[:20], members):
                groups.join(first, second)
    kept: dict[int, int] = {}
    stands_for = {record: kept.setdefault(groups.group(record), record) for record in preferred}
    return {record: other for record, other in stands_for.items() if other != record}


class _Partition:
    def __init__(self) -> None:
        self.members: dict[int, list[int]] = {}
        self._group: dict[int, int] = {}
        self._apart: dict[int, set[int]] = defaultdict(set)

    def group(self, record: int) -> int:
        return self._group.get(record, record)

    def keep_apart(self, first: int, second: int) -> None:
        if self.group(first) != self.group(second):
            self._apart[self.group(first)].add(second)
            self._apart[self.group(second)].add(first)

    def join(self, first: int, second: int) -> bool:
        """Whether the two are now in one group."""
        small, large = sorted(map(self.group, (first, second)), key=lambda group: len(self.members.get(group, ())))
        if small == large:
            return True
        if any(self.group(other) == large for other in self._apart.get(small, ())):
            return False
        moved = self.members.pop(small, [small])
        self._group.update(dict.fromkeys(moved, large))
        self.members.setdefault(large, [large]).extend(moved)
        if small in self._apart:
            self._apart[large] |= self._apart.pop(small)
        return True

"""What was worked out about the last few pages, since an agent asks one page several things."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

_T = TypeVar("_T")


class RecentLists(Generic[_T]):
    """Lists by key, up to a number of items in all. Threads share them, so nobody may change one."""

    def __init__(self, max_items: int) -> None:
        self._lists: OrderedDict[Hashable, list[_T]] = OrderedDict()
        self._room = self._max_items = max_items
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], list[_T]]) -> list[_T]:
        with self._lock:
            if key in self._lists:
                self._lists.move_to_end(key)
                return self._lists[key]
        made = make()
        with self._lock:
            if 0 < len(made) <= self._max_items and key not in self._lists:
                self._lists[key] = made
                self._room -= len(made)
                while self._room < 0:
                    self._room += len(self._lists.popitem(last=False)[1])
        return made

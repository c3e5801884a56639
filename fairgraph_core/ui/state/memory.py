"""A small cache of what one visitor's pages have drawn, so that a revisit computes nothing."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")
Key = tuple[Any, ...]

_MOST_KEPT = 64


class Memory:
    """The values of the keys that were used last."""

    def __init__(self) -> None:
        self._values: OrderedDict[Key, Any] = OrderedDict()
        self._lock = threading.Lock()

    def recall(self, key: Key, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = compute()
        with self._lock:
            self._values[key] = value
            if len(self._values) > _MOST_KEPT:
                self._values.popitem(last=False)
        return value

    def forget(self, is_stale: Callable[[Any], bool]) -> None:
        """Drop each key that has a stale part, so that the part can be freed."""
        with self._lock:
            for key in [key for key in self._values if any(map(is_stale, key))]:
                del self._values[key]

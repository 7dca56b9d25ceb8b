"""Register the caches that hold user text, so that deleting a document can clear them all."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Protocol, cast
from weakref import WeakSet

from cachetools import LRUCache


class Clearable(Protocol):
    def cache_clear(self) -> None: ...


_caches = WeakSet[Clearable]()
_lock = threading.Lock()


def register_cache(cache: Clearable) -> None:
    """Register `cache` for `clear_text_caches`, which may call its `cache_clear` from any thread."""
    with _lock:
        _caches.add(cache)


def clear_text_caches() -> None:
    with _lock:
        caches = list(_caches)
    for cache in caches:
        cache.cache_clear()


def cache_by_text[Function: Callable[..., object]](max_size: int) -> Callable[[Function], Function]:
    """Return a registered `lru_cache` decorator, for a function whose arguments or results hold user text."""

    def decorate_function(function: Function) -> Function:
        register_cache(cached_function := lru_cache(max_size)(function))
        return cast(Function, cached_function)

    return decorate_function


class TextCache[Value]:
    """A thread-safe LRU cache that is bounded by the summed `get_size` of its values."""

    def __init__(self, max_size: int, get_size: Callable[[Value], int]) -> None:
        self._values = LRUCache[Hashable, Value](max_size, get_size)
        self._lock = threading.Lock()
        register_cache(self)

    def get_value(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put_value(self, key: Hashable, value: Value) -> None:
        with self._lock:
            self._values[key] = value

    def cache_clear(self) -> None:
        with self._lock:
            self._values.clear()

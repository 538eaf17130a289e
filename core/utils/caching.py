"""Cache what is computed from an immutable object, for as long as that object lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

Source = TypeVar("Source")
Value = TypeVar("Value")


def cache_per_object(compute: Callable[[Source], Value]) -> Callable[[Source], Value]:
    """Call `compute` once for each object, on whichever thread asks first.

    A result must not refer to its object, or neither is ever freed.
    """
    cached = WeakKeyDictionary[Source, Value]()

    @wraps(compute)
    def get(source: Source) -> Value:
        if source not in cached:
            cached[source] = compute(source)
        return cached[source]

    return get

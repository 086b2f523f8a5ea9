"""Methods that work out each answer once."""

from collections.abc import Callable
from functools import cache, cached_property
from types import MethodType
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """Like `functools.cache`, but each object has a cache of its own, which ends with it."""
    return cast(Method, cached_property(lambda owner: cache(MethodType(method, owner))))

"""The tables in which an extension takes one line."""

import operator
import pkgutil
from functools import reduce
from typing import Any


def listed(package: str, place: str) -> Any:
    """Return a module of a package, or after a colon something in it."""
    return pkgutil.resolve_name(f"{package}.{place}")


def any_of(package: str, *places: str) -> Any:
    """Return the union of some tagged records, among which msgspec chooses by a file's `type`."""
    return reduce(operator.or_, (listed(package, place) for place in places))

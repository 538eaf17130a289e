"""Reaching a cluster. Dask is an extra, and is imported only when an address is given."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from .. import extras
from ..errors import LidwatchError

if TYPE_CHECKING:
    from .cluster import Cluster


@contextmanager
def connected(address: str | None, needs: Sequence[str] = ()) -> Iterator["Cluster | None"]:
    """`needs` are the packages that the workers must have besides Lidwatch."""
    if address is None:
        yield None
        return
    try:
        from .cluster import Cluster
    except ImportError as error:
        raise LidwatchError(extras.describe_missing("a scheduler", "distributed")) from error
    with closing(Cluster(address, needs)) as cluster:
        cluster.check_workers()
        yield cluster

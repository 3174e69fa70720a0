"""Work that must neither block the screen nor crash it."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from retrievegpt.data.errors import RetrieveGPTError
from retrievegpt.tui.faults import FAULTS, describe_fault

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Node = TypeVar("Node", bound=DOMNode)


def report_fault(node: DOMNode, error: Exception) -> None:
    title = getattr(error, "title", RetrieveGPTError.title)
    node.app.notify(describe_fault(error), title=title, severity="error", timeout=12, markup=False)


def job(
    exclusive: bool = False,
) -> Callable[
    [Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]]],
    Callable[Concatenate[Node, Arguments], None],
]:
    """Calling the async method starts it as a worker, whose faults become notifications.

    An `exclusive` one cancels its earlier call. The worker's group is the method's name.
    """

    def decorate(
        method: Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]],
    ) -> Callable[Concatenate[Node, Arguments], None]:
        @wraps(method)
        def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
            async def guarded() -> None:
                try:
                    await method(node, *args, **kwargs)
                except FAULTS as error:
                    report_fault(node, error)

            work: Callable[[], Any] = guarded
            node.run_worker(work, group=method.__name__, exclusive=exclusive)

        return start

    return decorate


class Threads:
    """`await threads(function, *arguments)`. Unlike asyncio's own, quitting need not join them."""

    def __init__(self, count: int, cancellable: bool = True) -> None:
        self._pool, self._cancellable = ThreadPoolExecutor(count), cancellable
        self._unfinished: set[Future[Any]] = set()

    def __call__(
        self,
        work: Callable[Arguments, Value],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> asyncio.Future[Value]:
        future = self._pool.submit(work, *args, **kwargs)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        awaitable = asyncio.wrap_future(future)
        return awaitable if self._cancellable else asyncio.shield(awaitable)

    def finish(self, seconds: float) -> bool:
        """Whether all the work ended within this time."""
        return not wait(self._unfinished.copy(), seconds).not_done

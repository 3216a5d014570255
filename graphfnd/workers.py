"""Running one function over many tasks: in this process, on its threads, or spread over a Ray cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import polars as pl

from graphfnd.errors import InputError, first_line

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_IN_FLIGHT_PER_CORE = 2
_MOST_TASKS_PER_GPU = 2
_MOST_THREADS = 8


def spread(
    function: Callable[..., Result],
    tasks: Sequence[Task],
    *shared: Any,
    address: str | None = None,
    device: str = "auto",
) -> Iterator[Result]:
    """`function(task, *shared)` for each task, in order. A task whose worker dies is run again."""
    if address is None:
        yield from (function(task, *shared) for task in tasks)
        return
    ray = _connect(address)
    cores, gpus = (ray.cluster_resources().get(kind, 0) for kind in ("CPU", "GPU"))
    # A task that asks for no GPU sees them all, and takes the first.
    share = 1 / min(max(cores // gpus, 1), _MOST_TASKS_PER_GPU) if gpus and device != "cpu" else 0
    remote = ray.remote(_call).options(num_cpus=1, num_gpus=share, max_retries=5)
    stored = [ray.put(value) for value in shared]
    window = max(1, _TASKS_IN_FLIGHT_PER_CORE * int(cores))
    running = []
    try:
        for task in tasks:
            running.append(remote.remote(function, task, *stored))
            if len(running) >= window:
                yield ray.get(running.pop(0))
        yield from map(ray.get, running)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None


def threaded(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """`function(task)` for each task, on this machine's cores. For work that releases the interpreter's lock."""
    with ThreadPoolExecutor(min(pl.thread_pool_size(), _MOST_THREADS)) as pool:
        yield from pool.map(function, tasks)


def _call(function: Callable[..., Result], *arguments: Any) -> Result:
    return function(*arguments)


def _connect(address: str) -> Any:
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs the ray extra. Install it with: pip install '.[ray]'") from None
    try:
        ray.init(address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address}: {first_line(error)}") from None
    return ray

"""Running independent fits with joblib: on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from evisynth.errors import SynthError

Progress = Callable[[int, int], None] | None
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10


class Workers:
    """Runs batches of tasks, and counts them for a progress bar.

    LightGBM and BLAS release the interpreter, so threads use every core with one copy of the data and no start-up.
    Each task gets one BLAS thread, which fixes the order of its sums whatever the number of workers.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None, progress: Progress = None) -> None:
        self._jobs, self._scheduler, self._progress = jobs or -1, scheduler, progress
        self._done = self._total = 0

    def expect(self, tasks: int) -> None:
        """Announce the tasks of later batches, so that the bar does not run backwards."""
        self._total += tasks

    def run(self, tasks: Sequence[Callable[[], Result]]) -> list[Result]:
        """The tasks' results, in order. On Ctrl-C no further task starts, and none is waited for."""
        self._total = max(self._total, self._done + len(tasks))
        results = []
        with self.one_thread(), self._backend():
            parallel = Parallel(n_jobs=self._jobs, batch_size=1, return_as="generator")
            for result in parallel(delayed(_remotely)(task) if self._scheduler else (task, (), {}) for task in tasks):
                results.append(result)
                self._done += 1
                if self._progress:
                    self._progress(self._done, self._total)
        return results

    @staticmethod
    def one_thread() -> Any:
        """A context for sums outside tasks, whose last digits would otherwise depend on the machine's cores."""
        return _thread_pools().limit(limits=1)

    @contextmanager
    def _backend(self) -> Iterator[None]:
        if self._scheduler is None:
            with parallel_config(backend="threading"):
                yield
        else:
            with _connect(self._scheduler) as client, parallel_config(backend="dask", client=client):
                yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _remotely(task: Callable[[], Result]) -> Result:
    # Not restored afterwards: that would lift the limit under a task on the worker's other threads.
    _thread_pools().limit(limits=1)
    return task()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SynthError('A scheduler needs Dask. Install it with: pip install "evisynth[cluster]"') from None
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise SynthError(f"No Dask scheduler answers at {address}: {error}") from None

"""Running independent fits with joblib: on threads, or on a Dask cluster."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from importlib import metadata
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from evisynth.errors import SynthError

Progress = Callable[[int, int], None] | None
Result = TypeVar("Result")

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 60


class Workers:
    """Runs batches of tasks, and counts them for a progress bar.

    LightGBM and BLAS release the interpreter, so threads use every core with one copy of the data and no start-up.
    Each task gets one BLAS thread, which fixes the order of its sums whatever the number of workers.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None, progress: Progress = None) -> None:
        self._jobs, self._scheduler, self._progress = jobs or -1, scheduler, progress
        self._done = self._total = 0

    @property
    def are_remote(self) -> bool:
        return self._scheduler is not None

    def local(self) -> "Workers":
        """Threads of this process, for steps too short to be worth sending away or counting."""
        return Workers(self._jobs)

    def expect(self, tasks: int) -> None:
        """Announce the tasks of later batches, so that the bar does not run backwards."""
        self._total += tasks

    def run(self, tasks: Sequence[partial[Result]]) -> list[Result]:
        """The tasks' results, in order. On Ctrl-C no further task starts, and none is waited for."""
        self._total = max(self._total, self._done + len(tasks))
        results: list[Result] = []
        if not tasks:
            return results
        calls = (
            delayed(_remotely)(task.func, *task.args, **task.keywords) if self._scheduler else delayed(task)()
            for task in tasks
        )
        with self.one_thread(), self._backend(tasks):
            for result in Parallel(n_jobs=self._jobs, batch_size=1, return_as="generator")(calls):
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
    def _backend(self, tasks: Sequence[partial[Any]]) -> Iterator[None]:
        if self._scheduler is None:
            with parallel_config(backend="threading"):
                yield
            return
        with (
            _connect(self._scheduler) as client,
            parallel_config(backend="dask", client=client, scatter=_shared(tasks)),
        ):
            yield


def _shared(tasks: Sequence[partial[Any]]) -> list[Any]:
    """The data that several tasks take, which each worker should be sent only once."""
    arguments = [each for task in tasks for each in task.args if not isinstance(each, int | str | tuple | list | None)]
    uses = Counter(map(id, arguments))
    return list({id(each): each for each in arguments if uses[id(each)] > 1}.values())


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _remotely(function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Result:
    # Not restored afterwards: that would lift the limit under a task on the worker's other threads.
    _thread_pools().limit(limits=1)
    return function(*arguments, **keywords)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SynthError('A scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise SynthError(f"No Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        # By name, since a worker without the package could not even unpickle one of its functions.
        if set(client.run(metadata.version, "evisynth").values()) == {metadata.version("evisynth")}:
            return client
        cause = "has a worker with another version of evisynth"
    except TimeoutError:
        cause = "has no workers"
    except metadata.PackageNotFoundError:
        cause = "has a worker without evisynth"
    client.close()
    raise SynthError(f"The Dask cluster at {address} {cause}. Start workers that have this version installed.")

import signal
import threading
import time
from functools import partial

import pytest

from evisynth.audit.tasks import Workers


def test_results_come_in_order_and_tasks_run_side_by_side():
    both_running = threading.Barrier(2, timeout=30)

    def meet(value):
        both_running.wait()
        return value

    assert Workers(2).run([partial(meet, value) for value in range(6)]) == list(range(6))


def test_ctrl_c_starts_no_further_task():
    started, released = [], threading.Event()

    def task(number):
        started.append(number)
        if number == 1:
            time.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(30)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits an ignored one
    try:
        with pytest.raises(KeyboardInterrupt):
            Workers(2).run([partial(task, number) for number in range(50)])
    finally:
        signal.signal(signal.SIGINT, previous)
        released.set()
    time.sleep(0.2)
    assert sorted(started) == [0, 1]

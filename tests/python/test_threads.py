"""Calls beside other threads, and under Ctrl-C."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tilesim

ENDLESS = {"machine": "mt3000", "gemm": (8191, 8191, 8191), "dtype": "fp64"}


def children():
    return [pid for task in Path("/proc/self/task").glob("*/children") for pid in task.read_text().split()]


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (tilesim.tune, {"exhaustive": True, "time_limit": 60, "jobs": 1}),
        (tilesim.sweep, {"vary": {"dram.gb_per_s": range(10, 5000)}, "jobs": 1}),
        (tilesim.run, {"gemm": (32768, 32768, 32768), "engine": "simgrid", "exact": True}),
        (tilesim.verify, {"gemm": (16384, 16384, 16384)}),
    ],
)
def test_ctrl_c_stops_the_work(command, options):
    """The timer is a Python thread, so it fires only because the call has released the GIL."""
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    before = children()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            command(**ENDLESS | options)
    finally:
        timer.cancel()
    assert hasattr(caught.value, "result")
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join(5)
    assert threading.active_count() == 1
    assert children() == before


def test_threads_get_their_own_results():
    def run(m):
        return tilesim.run(machine="h100", gemm=(m, 512, 512), dtype="fp16", engine="simgrid")

    sizes = range(128, 1152, 128)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, sizes)) == [run(m) for m in sizes]

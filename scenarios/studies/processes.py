"""Runs jobs in child processes, so that a crash or a hang costs one run and no more.

A child is a fresh interpreter that talks over pipes. That opens no port, is safe beside threads,
and does not run the user's script again, as `multiprocessing` would. A library's pool breaks as a
whole: under loky, one worker that died lost 11 jobs of 12.
"""

import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from .work import Outcome, Work, perform

# Each child has a core, so numerical libraries get one thread unless the user says otherwise.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# By default glibc hands each large array's memory back at once, which costs a fit a fifth more.
_KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**24)}

# The pipes are moved aside before any import, lest a stray print end up in a reply.
_START = f"""
import os, sys
requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = sys.argv[1:]
from {__name__} import serve
serve(requests, replies)
"""


class Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | _KEEP_MEMORY | dict(os.environ),
            start_new_session=True,  # Ctrl-C is the parent's to handle.
        )
        self._ready = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Work) -> Outcome:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        late, started = threading.Event(), time.monotonic()

        def give_up() -> None:
            late.set()
            self.kill()

        timer = threading.Timer(job.timeout or 0, give_up)
        try:
            # Starting up does not count against the job's time.
            self._ready = self._ready or pickle.load(replies)
            started = time.monotonic()
            if job.timeout:
                timer.start()
            _send(job, requests)
            outcome: Outcome = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._process.wait()
            cause = f"timed out after {job.timeout:g}s" if late.is_set() else _death(status)
            outcome = Outcome(time.monotonic() - started, error=cause)
        finally:
            timer.cancel()
        return outcome

    def kill(self) -> None:
        if self.alive and hasattr(os, "killpg"):  # With any processes that a plug-in started.
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # Closes the pipes.
            pass


class Processes:
    """Up to `size` children, started when needed and replaced when they die."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._closed = False

    def run(self, jobs: Sequence[Work]) -> Iterator[tuple[Work, Outcome]]:
        futures = {self._threads.submit(self.run_one, job): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()

    def run_one(self, job: Work) -> Outcome:
        with self._lock:
            if self._closed:
                return Outcome(0.0, error="the study was stopped")
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            child = self._idle.pop() if self._idle else Child()
            self._busy.add(child)
        try:
            return child.run(job)
        finally:
            with self._lock:
                self._busy.remove(child)
                self._idle.append(child)

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._busy:
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        self.close_idle()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """The life of a child. It ends with its parent, even in the middle of a run."""
    jobs: SimpleQueue[Work] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(requests))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    logging.getLogger("crowdproof").setLevel(logging.ERROR)  # The study has said it all once.
    gc.freeze()
    _send(True, replies)
    while True:
        _send(perform(jobs.get()), replies)
        gc.collect()  # A model is full of cycles, and the next one needs the room.
        gc.freeze()  # What is left, such as a library that the job loaded, is not searched again.


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _death(status: int) -> str:
    if status >= 0:
        return f"its worker process died with exit status {status}"
    hint = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
    return f"its worker process died of signal {-status} ({signal.strsignal(-status)}){hint}"

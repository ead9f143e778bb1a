"""Doing one task for many numbers, on every core. The results come in the numbers' order."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent import futures
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from perceptron_tui import threads
from perceptron_tui.engine import compiling
from perceptron_tui.errors import Cancelled, PerceptronError, Progress

Value = TypeVar("Value")
Task = Callable[[int, Progress], Value]
"""It calls its second argument now and then, which raises if the work is no longer wanted."""

_REPORT_EVERY = 0.1


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_threads(task: Task[Value], numbers: range, progress: Progress) -> list[Value]:
    """Threads share the cores only while they are in compiled code, as long runs mostly are."""
    found: dict[int, Value] = {}
    over, cores = threading.Event(), core_count()

    def go_on(_share: float) -> None:
        if over.is_set():
            raise Cancelled

    def work(share: range) -> None:
        for number in share:
            go_on(0)
            found[number] = task(number, go_on)

    working = {threads.start(partial(work, numbers[core::cores])) for core in range(cores)}
    try:
        while working:
            done, working = futures.wait(working, _REPORT_EVERY)
            for future in done:
                future.result()
            progress(len(found) / max(1, len(numbers)))
    finally:
        over.set()
    return [found[number] for number in numbers]


def in_processes(task: Task[Value], numbers: range, progress: Progress) -> list[Value]:
    """Only for a program with no other threads. Forks inherit the data and the compiled loop."""
    if sys.platform != "linux":
        return in_threads(task, numbers, progress)
    compiling.finish()
    context, cores = multiprocessing.get_context("fork"), min(core_count(), len(numbers))
    found: dict[int, Value] = {}
    workers, readers = [], []
    try:
        for core in range(cores):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            worker = context.Process(
                target=_work, args=(task, numbers[core::cores], writer, readers)
            )
            worker.start()
            workers.append(worker)
            writer.close()
        while readers:
            for reader in set(readers).intersection(wait(readers)):
                try:
                    news = reader.recv()
                except EOFError:
                    readers.remove(reader)
                    reader.close()
                    continue
                if isinstance(news, Exception):
                    raise news
                found.update(news)
            progress(len(found) / len(numbers))
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
    if len(found) < len(numbers):
        raise PerceptronError("A process was killed before its runs ended. Is memory short?")
    return [found[number] for number in numbers]


def _work(task: Task[Any], numbers: range, writer: Connection, readers: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on.
    for reader in readers:
        reader.close()  # So that a report fails, and ends this process, once the parent is gone.
    found: dict[int, Any] = {}
    due = 0.0

    def report(_share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            writer.send(found)
            found.clear()
            due = time.monotonic() + _REPORT_EVERY

    try:
        for number in numbers:
            found[number] = task(number, report)
            report(0)
        writer.send(found)
    except (PerceptronError, MemoryError) as error:
        writer.send(error)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Let a local module finish its undo when the playbook is stopped.

Left alone, Ansible's worker dies on Ctrl-C without waiting for the module, and on ansible-core 2.16 a SIGTERM to
ansible-playbook never reaches the module at all.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.2


@contextmanager
def relaying(stopped: threading.Event) -> Iterator[None]:
    """Send the module one SIGTERM when the playbook is stopped or dies, and end this worker only after the module."""
    if multiprocessing.parent_process() is None or threading.current_thread() is not threading.main_thread():
        # Not in a worker of our own: the process group would be somebody else's.
        yield
        return
    if os.getpgrp() != os.getpid():
        os.setsid()  # Later releases do this themselves.
    playbook, done, once = os.getppid(), threading.Event(), threading.Lock()

    def stop(*_signal: object) -> None:
        if once.acquire(blocking=False):
            stopped.set()
            os.killpg(os.getpid(), signal.SIGTERM)

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if os.getppid() != playbook:
                stop()

    former = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        if stopped.is_set():
            os._exit(1)  # Nobody reads a result any more, and sending one could block for ever.
        for number, handler in former.items():
            signal.signal(number, handler)

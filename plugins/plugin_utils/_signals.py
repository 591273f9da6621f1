# SPDX-License-Identifier: GPL-3.0-or-later
"""Let a local module finish its undo when the playbook is stopped.

Left alone, Ansible's worker dies on Ctrl-C without waiting for the module, and on ansible-core 2.16 a SIGTERM to
ansible-playbook never reaches the module at all.
"""

from __future__ import annotations

import multiprocessing
import os
import select
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.2
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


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

    # Python runs a handler only once the main thread wakes, which may be when the module ends. A pipe tells now.
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)

    def watch() -> None:
        while not done.is_set():
            arrived = os.read(signals, 64) if select.select([signals], [], [], POLL_SECONDS)[0] else b""
            if not done.is_set() and (os.getppid() != playbook or set(arrived) & set(STOP_SIGNALS)):
                stop()
        os.close(signals)
        os.close(wakeup)

    former = {number: signal.signal(number, stop) for number in STOP_SIGNALS}
    former_wakeup = signal.set_wakeup_fd(wakeup)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(former_wakeup)
        done.set()
        if stopped.is_set():
            os._exit(1)  # Nobody reads a result any more, and sending one could block for ever.
        for number, handler in former.items():
            signal.signal(number, handler)

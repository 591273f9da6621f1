# SPDX-License-Identifier: GPL-3.0-or-later
"""Show a module's progress while it runs. Ansible itself hears from a module only when it ends."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..module_utils._report.view import plain

POLL_SECONDS = 0.2


@contextmanager
def following(show: Callable[[str], None], stopped: threading.Event) -> Iterator[str]:
    """The path of a new file, each line of which is shown as it is added."""
    done = threading.Event()
    with tempfile.NamedTemporaryFile(prefix="knative-progress-", buffering=0) as file:

        def follow() -> None:
            unfinished, last = b"", False
            while not last:
                last = done.wait(POLL_SECONDS)
                if stopped.is_set():
                    return
                *lines, unfinished = (unfinished + file.read()).split(b"\n")
                if lines:
                    show("\n".join(plain(line.decode(errors="replace")) for line in lines))

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield file.name
        finally:
            done.set()
            # A stopped playbook takes no more lines, so the thread may be stuck in showing one.
            while thread.is_alive() and not stopped.is_set():
                thread.join(POLL_SECONDS)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads what only earlier releases have left. Whatever else they did not write, its reader takes as not known.

| Up to | Lacks                                                        | So                                          |
| 1.0   | A backup's coverage                                          | Nothing is pruned by that backup            |
| 1.0   | The Revision in the annotation `applied`                     | The managed fields tell of a deploy         |
| 1.1   | The annotation `source`, and the digest of what was written  | The origin and the managed fields must do   |
| 1.2   | The way and the time in the annotation `shift`               | The share is watched again                  |
| 1.2   | The annotation `receiving`                                   | Only a live source shows that it is moving  |
| 1.2   | A forwarder's label, and its counts by host                  | Its requests are counted as one sum         |

tests/promises has each release's backups, and lets each release's own code write to a cluster.
"""

from __future__ import annotations

import re
from collections import Counter

from .._core import names
from .._core.objects import Object, label

_REQUESTS = re.compile(r'^caddy_http_request_duration_seconds_count\{.*server="forward".*\} (\S+)$', re.MULTILINE)


def lacks_revision(applied: Object) -> bool:
    return "revision" not in applied


def forwarded_requests(pod: Object, metrics: str) -> Counter[str] | None:
    """Returns the requests of a forwarder of release 1.2, all under the host "". None for a later forwarder."""
    if label(pod, names.FORWARDER):
        return None
    return Counter({"": sum(int(float(count)) for count in _REQUESTS.findall(metrics))})

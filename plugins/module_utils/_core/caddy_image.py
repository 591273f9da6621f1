# SPDX-License-Identifier: GPL-3.0-or-later
"""How a container runs Caddy at the restricted Pod Security level, for a forwarder and for a drill's probe."""

from __future__ import annotations

from .objects import Object

OFFICIAL = "docker.io/library/caddy:2.11.2"

_PROGRAM = ("caddy",)
# The official image's program has a file capability, and so does not start with all capabilities dropped. Knative
# lets none be added back, unless an administrator allows it. A copy of the program has none.
_A_COPY = ("sh", "-c", 'cp "`command -v caddy`" /tmp/caddy && exec /tmp/caddy "$@"', "sh")


def commands(image: str) -> list[tuple[str, ...]]:
    """Returns the commands to try, in turn. Caddy's arguments follow each."""
    return [_A_COPY] if image == OFFICIAL else [_PROGRAM, _A_COPY]


def security_context(sets_user: bool) -> Object:
    """OpenShift chooses the user itself, and refuses a pod that names one."""
    return {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": True,
        "seccompProfile": {"type": "RuntimeDefault"},
        **({"runAsUser": 65532} if sets_user else {}),
    }

# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds where a forwarder would not work, or would weaken what guards a Service. The assessment shows the same."""

from __future__ import annotations

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._backup import shifted
from ..._core import names
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, Object, dig, key_of, label
from ..._core.problem import Effect, Problem
from ..._kinds import mesh
from . import policies
from .sites import Address

OUT_OF_A_MESH = "Exclude it, copy it with migrate.yml, and move its requests with the mesh or with DNS"


@dataclass(frozen=True)
class Surroundings:
    """What a namespace at the source holds for a forwarder. The first two are None where we may not read them."""

    namespace: Object | None = None
    policies: list[Object] | None = field(default_factory=list)
    pods: list[Object] = field(default_factory=list)
    accounts: list[Object] = field(default_factory=list)


class Candidate(NamedTuple):
    """A Service that is to get a forwarder."""

    key: Key
    # Those that serve.
    revisions: Sequence[Object]
    # None where the target's addresses are not known yet.
    ways: Collection[Address] | None = None


def in_mesh(candidate: Candidate, around: Surroundings, effect: Effect) -> Problem | None:
    pods = [
        pod
        for pod in around.pods
        if label(pod, names.SERVICE) == candidate.key.name and not shifted.is_forwarder(label(pod, names.REVISION))
    ]
    found = mesh.sign(candidate.revisions, around.namespace, pods)
    # A mesh finds its rules by a pod's labels and ServiceAccount, and a forwarder has neither of the Service's.
    cause = (
        f"{candidate.key.title}: a cut-over cannot forward it, since its pods are in a service mesh ({found}). A "
        "forwarder would escape the authorization policies that guard them"
    )
    return Problem("in-a-mesh", effect, cause, OUT_OF_A_MESH, candidate.key) if found else None


def https_hosts(url: str, mappings: Iterable[Object]) -> list[str]:
    """Returns the names by which callers reach an address by HTTPS, as far as Knative knows."""
    secure = [
        key_of(obj).name
        for obj in mappings
        if dig(obj, "spec", "tls") or (dig(obj, "status", "url") or "").startswith("https:")
    ]
    return [url.removeprefix("https://"), *secure] if url.startswith("https://") else secure


class ClearText(KnopsError):
    """Requests that came by HTTPS would go on in clear text."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause}, and a cut-over does not pass such requests on in clear text",
            "Give forward_to or forward_private_to an https:// URL. Where the network between the clusters is private "
            "or encrypted, set plaintext_forwarding to true",
        )


def lacking_policies(
    candidates: Sequence[Candidate], around: Surroundings, kubectl: Callable[..., str], effect: Effect
) -> Iterator[Problem]:
    """The candidates are of one namespace. Those that lack the same rules share a policy."""
    alike: defaultdict[str, list[tuple[Key, policies.Lack]]] = defaultdict(list)
    for key, revisions, ways in candidates:
        own = {names.SERVICE: key.name, names.CONFIGURATION: key.name}
        pods = [_pod_labels(revision["metadata"]) | own for revision in revisions]
        if lack := policies.lack(around.policies or [], key.name, pods, ways):
            alike[json.dumps(lack)].append((key, lack))
    for group in alike.values():
        keys, lack = [key for key, _lack in group], group[0][1]
        policy = policies.manifest(keys[0].namespace, [key.name for key in keys], lack.rules)
        command = f"echo {shlex.quote(json.dumps(policy))} | {kubectl('apply', '-f', '-')}"
        yield Problem(
            "forwarder-needs-policy",
            effect if lack.is_vital else Effect.WARNS,
            f"The forwarder of {some(key.title for key in keys)} needs a NetworkPolicy for a cut-over, or "
            + ", and ".join(lack.reasons),
            f"Run `{command}`",
        )


def _pod_labels(meta: Object) -> dict[str, str]:
    """Knative gives a pod these besides the labels of its Revision."""
    return {"app": meta["name"], names.REVISION: meta["name"], **(meta.get("labels") or {})}

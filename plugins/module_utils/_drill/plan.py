# SPDX-License-Identifier: GPL-3.0-or-later
"""What a drill restores: a copy of the backup that cannot act on production."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._backup.wanted import Wanted
from .._core import names
from .._core.bundle import Bundle
from .._core.errors import KnopsError
from .._core.lists import some
from .._core.objects import Key, Object, copied, key_of
from .._kinds import api, handler_of, is_unknown

# On a namespace that a drill has made. Its value is the drill's origin.
MADE_BY = names.OURS + "drill"
POLICY = "knops-drill"
NEEDS_ENFORCEMENT = (
    "that the copies reached nothing outside the drill, which takes a network plugin that enforces policies"
)

# Knative takes a Revision for Ready only once it has reached its initial scale, so each has then run a pod.
_ONE_POD = dict(zip(names.INITIAL_SCALE, ("1", None), strict=True))
PATCHES: list[Object] = [
    {"merge": {"metadata": {"labels": {names.VISIBILITY: "cluster-local"}}}},
    {"merge": {"spec": {"template": {"metadata": {"annotations": _ONE_POD}}}}},
]


def scratch_namespaces(wanted: Wanted, given_map: Object | None, suffix: str) -> dict[str, str]:
    """For each namespace of the backup, where its copy goes."""
    keys = [key for key in wanted.target_keys if handler_of(key).namespaced]
    if not given_map:
        return {key.namespace or "*": f"drill-{key.namespace[:49] or 'default'}-{suffix}" for key in keys}
    places = {key.namespace or "*": wanted.target_keys[key].namespace for key in keys}
    if own := {place for place in places.values() if place in places}:
        raise KnopsError(
            f"The drill would restore into {some(own)}, which is a namespace of the backup. Nothing was written",
            "Give each of them a scratch namespace in namespace_map, or leave that option out",
        )
    return places


def isolated(bundle: Bundle, origin: str, is_closed: bool, places: dict[str, str]) -> Bundle:
    objects = [_harmless(obj, is_closed) for obj in bundle.objects if not _why_left_out(obj)]
    # The place "*" is that of the objects which name no namespace. It takes any name that the backup does not have.
    named = {new if old == "*" else old: new for old, new in places.items()}
    # Several namespaces may go into one, which needs the policy once.
    homes = {new: old for old, new in named.items()}.values()
    policies = [_policy(name, sorted(set(places.values()))) for name in homes] if is_closed else []
    labels = {name: bundle.namespaces.get(name, {}) | {MADE_BY: origin} for name in named}
    return replace(bundle, objects=[*objects, *policies], namespaces=labels, coverage=None)


def not_restored(bundle: Bundle) -> Iterator[str]:
    reasons: dict[str, list[Key]] = {}
    for obj in bundle.objects:
        if why := _why_left_out(obj):
            reasons.setdefault(why, []).append(key_of(obj))
    for why, keys in reasons.items():
        yield f"{some(keys)}, which a drill leaves out since {why}"


def _why_left_out(obj: Object) -> str | None:
    key = key_of(obj)
    return "nothing is known of what that kind does" if is_unknown(key) else handler_of(key).unfit_for_drills


def _harmless(obj: Object, is_closed: bool) -> Object:
    result: Object = copied(obj)
    handler_of(key_of(obj)).isolate(result)
    if is_closed and api.NETWORK_POLICY.has(key_of(obj)):
        # Policies add up, so a rule of the backup's would open the network again.
        result["spec"].pop("egress", None)
    return result


def _policy(namespace: str, scratch: list[str]) -> Object:
    ours = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": scratch}]}
    # OpenShift's name servers listen on the second port.
    dns = [{"port": port, "protocol": protocol} for port in (53, 5353) for protocol in ("UDP", "TCP")]
    return {
        "apiVersion": api.NETWORK_POLICY.api_version,
        "kind": api.NETWORK_POLICY.name,
        "metadata": {"name": POLICY, "namespace": namespace},
        "spec": {
            "podSelector": {},
            "policyTypes": ["Egress"],
            "egress": [{"to": [{"namespaceSelector": ours}]}, {"ports": dns}],
        },
    }


def left_out_of(bundle: Bundle) -> list[str]:
    """What the source had, and the backup does not hold."""
    if (coverage := bundle.coverage) is None:
        return ["The backup does not say what it left out."]
    by_kind: dict[str, list[Key]] = {}
    for entry in coverage.not_copied:
        by_kind.setdefault(entry.key.kind, []).append(entry.key)
    return [
        *([f"The Services {some(coverage.left_out)}"] if coverage.left_out else []),
        *map(some, by_kind.values()),
        *([f"What could not be read: {some(coverage.unread)}"] if coverage.unread else []),
        *([f"What was not looked at: {some(coverage.not_listed)}"] if coverage.not_listed else []),
    ]

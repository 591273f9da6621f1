# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Services a task is about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from .._errors import KnopsError, require
from .._model import selectors
from .._model.bundle import Bundle, Workload
from .._model.objects import Key, Object, dig, key_of
from . import uses


def compile_query(expression: str) -> Callable[[Object], bool]:
    jmespath = require("jmespath", "jmespath")

    def refuse(error: Exception) -> KnopsError:
        reason = str(error).splitlines()[0].rstrip(":")
        return KnopsError(
            f"The JMESPath expression {expression!r} cannot be used: {reason}. "
            "Write one like \"metadata.labels.tier == 'web'\", with \"(field || '')\" where a field may be missing."
        )

    try:
        compiled = jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        raise refuse(error) from None

    def holds(obj: Object) -> bool:
        try:
            result = compiled.search(obj)
        except (jmespath.exceptions.JMESPathError, TypeError) as error:
            raise refuse(error) from None
        # Unlike Python, JMESPath takes the number 0 for true.
        return result is not False and result not in (None, "", [], {})

    return holds


@dataclass(frozen=True)
class Selection:
    namespaces: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    labels: list[selectors.Requirement] = field(default_factory=list)
    query: Callable[[Object], bool] | None = None

    @classmethod
    def from_params(cls, params: Object) -> Selection:
        def words(option: str) -> list[str]:
            return list(dict.fromkeys(word.strip() for word in params.get(option) or [] if word.strip()))

        return cls(
            namespaces=words("namespaces"),
            names=words("names"),
            exclude=words("exclude"),
            labels=selectors.parse([text for text in params.get("label_selectors") or [] if text.strip()]),
            query=compile_query(params["query"]) if params.get("query") else None,
        )

    def covers(self, workload: Workload) -> bool:
        return self.covers_object(workload.manifest)

    def covers_object(self, obj: Object) -> bool:
        key = key_of(obj)
        return (
            (not self.namespaces or key.namespace in self.namespaces)
            and (not self.names or _matches(key.name, self.names))
            and not _matches(key.name, self.exclude)
            and all(requirement.holds(dig(obj, "metadata", "labels") or {}) for requirement in self.labels)
            and (self.query is None or self.query(obj))
        )


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def choose(bundle: Bundle, selection: Selection, where: str) -> list[Workload]:
    """The selected workloads. A Route that no Service owns selects the Configurations that it sends traffic to."""
    routes = [obj for obj in bundle.objects if obj["kind"] == "Route"]
    keys = [*(workload.key for workload in bundle.workloads), *map(key_of, routes)]
    known = {key.name for key in keys if not selection.namespaces or key.namespace in selection.namespaces}
    if absent := [name for name in selection.names if name not in known and not set(name) & set("*?[")]:
        choices = ", ".join(sorted(known)[:10]) + (", ..." if len(known) > 10 else "")
        raise KnopsError(
            f"No Service named {', '.join(absent)} is in {where}, which has {choices or 'none'}. "
            "Check names and namespaces."
        )
    routed: set[Key] = {key for route in routes if selection.covers_object(route) for key in uses.points_at(route)}
    return [
        workload
        for workload in bundle.workloads
        if selection.covers(workload)
        or (
            workload.kind == "Configuration"
            and not routed.isdisjoint(uses.addresses(workload))
            and not _matches(workload.name, selection.exclude)
        )
    ]


def select(bundle: Bundle, selection: Selection) -> Bundle:
    """The selected workloads of a file, with the objects that belong with them."""
    held = sorted({workload.namespace for workload in bundle.workloads})
    if absent := [namespace for namespace in selection.namespaces if namespace not in held]:
        raise KnopsError(
            f"The backup has no Service in namespace {', '.join(absent)}; "
            f"it has them in {', '.join(name or '(no namespace)' for name in held) or 'none'}. "
            "The option namespaces selects by the backup's names; namespace_map restores into another namespace."
        )
    workloads = choose(bundle, selection, "the backup")
    objects = uses.related(workloads, bundle.objects)
    warnings = list(bundle.warnings)
    if not workloads:
        warnings.append("No Service of the backup is selected.")
    elif len(workloads) == len(bundle.workloads) and (unused := len(bundle.objects) - len(objects)):
        warnings.append(f"Left out {unused} object(s) that no Service uses and that point at none.")
    kept = {workload.namespace for workload in workloads}
    namespaces = {name: labels for name, labels in bundle.namespaces.items() if name in kept}
    return replace(bundle, workloads=workloads, objects=objects, namespaces=namespaces, warnings=warnings)

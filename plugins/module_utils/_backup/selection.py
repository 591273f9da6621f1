# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Services a task is about."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from .._core import selectors
from .._core.bundle import Bundle, Workload
from .._core.errors import KnopsError, require
from .._core.lists import some
from .._core.objects import Key, Object, dig, key_of
from .._core.problem import Problem
from .._kinds import include_word, kind_names, listed_kinds, namespace
from .._kinds.route import ALWAYS
from .._references import edges
from .._references.calls import calls
from .._references.graph import Graph
from . import behind

# What "include: all" stands for.
INCLUDES = ["configmaps", "serviceaccounts", "secrets", "volumeclaims", "domainmappings", "eventing"]
# What a read of a cluster takes where include is not set.
DEFAULT_INCLUDES = ["configmaps", "serviceaccounts"]


def compile_query(expression: str) -> Callable[[Object], bool]:
    jmespath = require("jmespath", "jmespath")

    def refuse(error: Exception) -> KnopsError:
        reason = str(error).splitlines()[0].rstrip(":")
        return KnopsError(
            f"The JMESPath expression {expression!r} cannot be used: {reason}",
            "Write one like \"metadata.labels.tier == 'web'\", with \"(field || '')\" where a field may be missing",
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
    # None where the option is not set: a file then gives all that it holds.
    include: frozenset[str] | None = None
    include_kinds: tuple[str, ...] = ()
    with_dependencies: bool = False

    @classmethod
    def from_params(cls, params: Object) -> Selection:
        def words(option: str) -> list[str]:
            return list(dict.fromkeys(word.strip() for word in params.get(option) or [] if word.strip()))

        for word in words("include_kinds"):
            kind_names.check(word)
        for option in ("names", "exclude"):
            if odd := [word for word in words(option) if word.count("/") > 1 or word != word.strip("/")]:
                raise KnopsError(f"{option}: {odd[0]!r} is no Service's name", "write NAME or NAMESPACE/NAME")
        include = frozenset(INCLUDES if "all" in words("include") else words("include"))
        return cls(
            namespaces=words("namespaces"),
            names=words("names"),
            exclude=words("exclude"),
            labels=selectors.parse([text for text in params.get("label_selectors") or [] if text.strip()]),
            query=compile_query(params["query"]) if params.get("query") else None,
            include=None if params.get("include") is None else include,
            include_kinds=tuple(words("include_kinds")),
            with_dependencies=bool(params.get("with_dependencies")),
        )

    def covers(self, workload: Workload) -> bool:
        return self.covers_object(workload.manifest)

    def covers_object(self, obj: Object) -> bool:
        key = key_of(obj)
        return (
            (not self.namespaces or key.namespace in self.namespaces)
            and (not self.names or _matches(key, self.names))
            and not self.excludes(key)
            and all(requirement.holds(dig(obj, "metadata", "labels") or {}) for requirement in self.labels)
            and (self.query is None or self.query(obj))
        )

    def excludes(self, key: Key) -> bool:
        return _matches(key, self.exclude)

    def asks_by_name(self, key: Key) -> bool:
        return _matches(key, [name for name in self.names if not is_glob(name)])

    @property
    def words_of_kinds(self) -> set[str]:
        """The words of include for the kinds that include_kinds names: with Secret in it, Secrets are taken."""
        named = (h for (group, kind), h in listed_kinds().items() if self.names_kind(Key(group, kind, "", "")))
        return {handler.include for handler in named if handler.include}

    def names_kind(self, key: Key) -> bool:
        return kind_names.matches(self.include_kinds, key)


def is_glob(pattern: str) -> bool:
    return bool(set(pattern) & set("*?["))


def _matches(key: Key, patterns: Collection[str]) -> bool:
    """A pattern is NAME, for every namespace, or NAMESPACE/NAME."""
    title = key.title
    return any(fnmatchcase(title if "/" in pattern else key.name, pattern) for pattern in patterns)


def choose(bundle: Bundle, selection: Selection, where: str) -> list[Workload]:
    """The selected workloads. A Route that no Service owns selects the Configurations that it sends traffic to."""
    routes = [obj for obj in bundle.objects if include_word(obj) == ALWAYS]
    keys = [*(workload.key for workload in bundle.workloads), *map(key_of, routes)]
    keys = [key for key in keys if not selection.namespaces or key.namespace in selection.namespaces]
    plain, qualified = {key.name for key in keys}, {key.title for key in keys}
    if absent := [name for name in selection.names if not (name in plain or name in qualified or is_glob(name))]:
        choices = some(qualified if "/" in absent[0] else plain, 10)
        raise KnopsError(
            f"No Service named {', '.join(absent)} is in {where}, which has {choices or 'none'}",
            "Check names and namespaces",
        )
    routed: set[Key] = {key for route in routes if selection.covers_object(route) for key in edges.points_at(route)}
    return [
        workload
        for workload in bundle.workloads
        if selection.covers(workload)
        or (
            workload.kind == "Configuration"
            and not routed.isdisjoint(edges.addresses(workload))
            and not selection.excludes(workload.key)
        )
    ]


def select(bundle: Bundle, selection: Selection, *, has_target: bool = False) -> Bundle:
    """The selected workloads of a file, with the objects that belong with them.

    With has_target, the caller names what include leaves out, once it knows what the target has.
    """
    standing_alone = _standing_alone(bundle, selection)
    _check_namespaces(bundle, selection, standing_alone)
    workloads = choose(bundle, selection, "the backup")
    is_whole = len(workloads) == len(bundle.workloads) and not selection.namespaces
    namespaces = {*selection.namespaces, *(workload.namespace for workload in workloads)}
    if selection.with_dependencies:
        workloads = _with_callees(bundle, workloads, selection)
        namespaces |= {workload.namespace for workload in workloads}
    in_reach = [key for key in standing_alone if is_whole or key.namespace in namespaces]
    graph = Graph(bundle.objects)
    belonging = graph.objects_with(workloads, in_reach)
    objects = _included(belonging, workloads, in_reach, selection)

    warnings = list(bundle.warnings)
    if not workloads:
        warnings.append("No Service of the backup is selected.")
    elif len(workloads) == len(bundle.workloads) and (unused := len(bundle.objects) - len(belonging)):
        warnings.append(f"Left out {unused} object(s) that no Service uses and that point at none.")
    kept = {workload.namespace for workload in workloads} | {key_of(obj).namespace for obj in objects}
    return replace(
        bundle,
        workloads=workloads,
        objects=objects,
        # An earlier release wrote every label.
        namespaces={name: namespace.portable(labels) for name, labels in bundle.namespaces.items() if name in kept},
        namespace_annotations={name: notes for name, notes in bundle.namespace_annotations.items() if name in kept},
        warnings=warnings,
        left_behind=[*bundle.left_behind, *_left_behind(belonging, objects, selection, has_target)],
    )


def _standing_alone(bundle: Bundle, selection: Selection) -> list[Key]:
    """What needs no Service to be taken, since include_kinds asks for it now or did when the backup was made."""
    asked = [*selection.include_kinds, *(bundle.coverage.include_kinds if bundle.coverage else ())]
    return [key_of(obj) for obj in bundle.objects if not include_word(obj) or kind_names.matches(asked, key_of(obj))]


def _check_namespaces(bundle: Bundle, selection: Selection, standing_alone: list[Key]) -> None:
    held = sorted({workload.namespace for workload in bundle.workloads})
    known = {*held, *(key.namespace for key in standing_alone)}
    if absent := [name for name in selection.namespaces if name not in known]:
        raise KnopsError(
            f"The backup has no Service in namespace {', '.join(absent)}; "
            f"it has them in {', '.join(name or '(no namespace)' for name in held) or 'none'}",
            "The option namespaces selects by the backup's names; namespace_map restores into another namespace",
        )


def _with_callees(bundle: Bundle, chosen: list[Workload], selection: Selection) -> list[Workload]:
    callees = calls(bundle)
    queue = [workload.key for workload in chosen]
    found = set(queue)
    while queue:
        more = [key for key in callees[queue.pop()] if key not in found and not selection.excludes(key)]
        found.update(more)
        queue += more
    return [workload for workload in bundle.workloads if workload.key in found]


def _included(objects: list[Object], workloads: list[Workload], roots: list[Key], selection: Selection) -> list[Object]:
    """What a read of a cluster with this include and include_kinds would have taken of these objects."""
    if selection.include is None and not selection.include_kinds:
        return objects
    words = {ALWAYS, None, *(INCLUDES if selection.include is None else selection.include)}
    allowed = [obj for obj in objects if include_word(obj) in words or selection.names_kind(key_of(obj))]
    return Graph(allowed).objects_with(workloads, filter(selection.names_kind, roots))


def _left_behind(belonging: list[Object], taken: list[Object], selection: Selection, has_target: bool) -> list[Problem]:
    keys = set(map(key_of, taken))
    left = [obj for obj in belonging if key_of(obj) not in keys]
    words = INCLUDES if selection.include is None or has_target else selection.include
    problems = behind.not_in_include(behind.not_included((key_of(obj) for obj in left if include_word(obj)), words))
    if others := [key_of(obj) for obj in left if not include_word(obj)]:
        kinds = ",".join(sorted({key.kind for key in others}))
        problems.append(behind.left_behind(others, f"Add {kinds} to include_kinds to take them along"))
    return problems

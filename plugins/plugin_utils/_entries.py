# SPDX-License-Identifier: GPL-3.0-or-later
"""The role's entry points: which module each one runs, and which variables it reads.

An option of a module is the variable migrate_OPTION. `make options` writes the role's documentation from this file.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ..module_utils._core.objects import Object
from ..module_utils._module import options

# The role works these options out, from variables of its own.
_DERIVED = {*options.CONNECTION, "source", "target", "src", "dest", "bundle", "progress_file", "wish"}
_RENAMED = {"network": "migrate_drill_network"}

# The role's own variables. tools/role.yml describes them.
_ALWAYS = ("migrate_hosts", "migrate_serial", "migrate_max_fail_percentage", "migrate_metrics")
_SOURCE = ("migrate_source", "migrate_source_kubeconfig", "migrate_source_context")
_TARGET = ("migrate_target", "migrate_target_kubeconfig", "migrate_target_context")
_BOTH = (*_SOURCE, *_TARGET)
_NEW_BACKUP = ("migrate_file", "migrate_git_repository", "migrate_git_version")
_BACKUP = (*_NEW_BACKUP, "migrate_git_at")

# What finds the Services of a move in both clusters.
_MOVED = (*options.SELECTION, "all_namespaces", "namespace_map", "name_map", "domain_map", "report")


@dataclass(frozen=True)
class Entry:
    module: str
    # The argument specs of the module's options that variables set.
    options: Object
    own_variables: tuple[str, ...]
    # Where the role's default is not the module's.
    defaults: Object = field(default_factory=dict)

    @property
    def variables(self) -> tuple[str, ...]:
        approval = ("migrate_require_preview",) if "expect_plan" in self.options else ()
        return (*self.own_variables, *map(variable_of, self.options), *approval, *_ALWAYS)


def variable_of(option: str) -> str:
    return _RENAMED.get(option, f"migrate_{option}")


def _all(spec: Object, *but: str) -> Object:
    return {name: each for name, each in spec.items() if name not in _DERIVED and name not in but}


def _of_a_move(*more: str) -> Object:
    return {name: options.MOVE[name] for name in (*_MOVED, *more)}


_VERIFIES = {"verify": True}
ENTRIES = {
    "main": Entry("kn_import", _all(options.KN_IMPORT), _BOTH, defaults=_VERIFIES),
    "backup": Entry("kn_export", _all(options.KN_EXPORT), (*_SOURCE, *_NEW_BACKUP)),
    "restore": Entry("kn_import", _all(options.KN_IMPORT, "revisions"), (*_TARGET, *_BACKUP), defaults=_VERIFIES),
    "verify": Entry("kn_verify", _all(options.KN_VERIFY), (*_BOTH, *_BACKUP)),
    "assess": Entry("kn_info", _all(options.KN_INFO), (*_BOTH, *_BACKUP), defaults={"strict": True}),
    "drill": Entry("_drill", _all(options.DRILL, "ingress", "rewrite_references"), (*_TARGET, *_BACKUP)),
    "cutover": Entry("_move", _all(options.MOVE, "source_is_down", "target_is_down", "verify"), _BOTH),
    "rollback": Entry("_move", _of_a_move("wait_timeout", "target_is_down"), _BOTH),
    "activate": Entry("_move", _of_a_move("wait_timeout", "source_is_down", "expect_plan"), _BOTH),
    "status": Entry("_move", _of_a_move(), _BOTH),
}
# One file of variables serves all playbooks of a job, so each entry point knows those of the others.
KNOWN = sorted({name for entry in ENTRIES.values() for name in entry.variables})

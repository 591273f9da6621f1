# SPDX-License-Identifier: GPL-3.0-or-later
"""Role variables that make no sense together. The modules check all that they are given themselves."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..module_utils._core.errors import KnopsError
from . import _cutover

_USER_IN_URL = re.compile(r"(?i)^(https?://[^/]*|\w+://[^/]*:[^/]*)@")
_LEAVES_REPOSITORY = re.compile(r"^[/~$]|(^|/)\.(\.|git)(/|$)")


@dataclass(frozen=True)
class Asked:
    """What the variables ask of one entry of the role, for one host."""

    entry: str
    host: str
    # The host stands for a cluster, because migrate_hosts names it.
    is_cluster: bool
    names_source: bool
    names_target: bool
    file: str | None
    is_file_shared: bool
    git_repository: str | None
    git_at: str | None


def refuse_nonsense(asked: Asked) -> None:
    _check_moment(asked)
    if asked.entry not in ("main", *_cutover.ENTRIES):
        _check_file(asked)
    _check_clusters(asked)


def _check_moment(asked: Asked) -> None:
    if not asked.git_at:
        return
    if asked.entry in ("main", "backup", *_cutover.ENTRIES):
        raise KnopsError(
            "migrate_git_at chooses a backup to read, and this playbook reads the source cluster",
            "leave it out, or run restore.yml",
        )
    if not asked.git_repository:
        raise KnopsError("migrate_git_at needs the history of a git repository", "set migrate_git_repository too")


def _check_file(asked: Asked) -> None:
    if not asked.file:
        if asked.entry in ("backup", "restore", "drill") or asked.git_repository:
            raise KnopsError(
                "No backup is named", "Set migrate_file to the backup's file or folder, as in -e migrate_file=shop.yaml"
            )
        return
    if asked.git_repository and _USER_IN_URL.search(asked.git_repository):
        raise KnopsError(
            "migrate_git_repository holds a user or a token, which git and Ansible would print",
            "Use an SSH key or a git credential helper instead",
        )
    if asked.git_repository and _LEAVES_REPOSITORY.search(asked.file):
        raise KnopsError(
            "With migrate_git_repository, migrate_file is a path inside the repository, such as clusters/prod"
        )
    if asked.entry == "backup" and asked.is_cluster and asked.is_file_shared:
        raise KnopsError(
            f"{asked.host} and another host would write their backups over one another, to {asked.file}",
            "give each host its own migrate_file in the inventory, or leave out migrate_hosts",
        )


def _check_clusters(asked: Asked) -> None:
    if asked.entry == "verify" and not (asked.file or asked.names_source or asked.names_target):
        raise KnopsError(
            "There is nothing to compare the target with",
            "Set migrate_file, or name the source with migrate_source_context or migrate_source_kubeconfig",
        )
    # Left to the default, every such host would mean the current context.
    side, is_named = ("source", asked.names_source) if asked.entry == "backup" else ("target", asked.names_target)
    if asked.is_cluster and not is_named:
        raise KnopsError(
            f"The host {asked.host} names no {side} cluster",
            f"set migrate_{side}_context or migrate_{side}_kubeconfig for it in the inventory",
        )

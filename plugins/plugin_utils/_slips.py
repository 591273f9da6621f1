# SPDX-License-Identifier: GPL-3.0-or-later
"""What was meant as a selection and would go unread. A selection that is lost makes a deletion wider."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ._settings import as_list, as_text, is_unset

LISTS = ("migrate_namespaces", "migrate_names", "migrate_exclude", "migrate_label_selectors")
SELECTION = (*LISTS, "migrate_query")
# What the role leaves behind, and AWX hands to the next job of a workflow.
_RESULTS = re.compile(r"migrate_(result|summary|table|previewed_plan\w*)")
_SELECTING_WORD = re.compile(
    r"migrate(_.*)?_(only|just|except|exclu\w*|skip|ignore|keep|spare|protect|omit|filters?|select\w*|labels?"
    r"|match|query|names|namespaces?|ns|services?|k?svcs?|apps?)(_|$)"
)


def deletes(values: Mapping[str, Any]) -> bool:
    return (
        bool(boolean(as_text(values["migrate_prune"]), strict=False))
        or as_text(values["migrate_state"]) == "absent"
        or as_text(values["migrate_on_conflict"]) == "replace"
    )


def empty_lists(values: Mapping[str, Any]) -> Iterator[str]:
    """A blank answer and [] say "not set". A lone comma is what is left of "$A,$B"."""
    for name in LISTS:
        value = values[name]
        if is_unset(value) or as_text(value) in ([], "[]"):
            continue
        if all(map(is_unset, as_list(value))):
            yield f"{name} is set, but names nothing: fill it in, or leave it out."


def extra_variables(loader: Any, variables: Mapping[str, Any]) -> tuple[list[list[str]], list[str]]:
    """The words of each -e key=value, and the names of all extra variables."""
    try:
        from ansible.context import CLIARGS
        from ansible.parsing.splitter import split_args
        from ansible.utils.vars import load_extra_vars

        words = [split_args(each) for each in CLIARGS["extra_vars"] if not each.startswith(("@", "{", "["))]
        return words, list(map(str, load_extra_vars(loader)))
    except (ImportError, KeyError, TypeError):
        # Ansible does not promise those. Without them we still see the words that it cut off.
        return [str(variables.get("_raw_params", "")).split()], []


def cut_values(arguments: Iterable[Sequence[str]]) -> Iterator[str]:
    """Ansible cuts -e key=value at each space, and keeps the last value of a key."""
    seen: dict[str, str] = {}
    for argument in arguments:
        name = ""
        for word in argument:
            key, equals, value = word.strip().partition("=")
            # A piece of a selector, such as tier=web, would pass for a variable.
            is_piece = name in ("migrate_label_selectors", "migrate_query") and not re.match("migrate_|ansible_", key)
            if is_piece or not equals:
                # A long word may be a credential.
                shown = repr(word.strip()) if len(word) < 32 else "a long word"
                yield (
                    f"Ansible cuts -e at each space, so {shown} is no part of {name or 'any variable'}: "
                    "write the value without spaces, or as -e 'NAME=\"one, two\"'."
                )
                break
            if key in SELECTION and seen.setdefault(key, value) != value:
                yield f"{key} is given twice, and only the last would count: give it once, with all its items."
            name = key


def unread_variables(names: Iterable[str], known: Collection[str], only_ours: Collection[str]) -> Iterator[str]:
    """A user's own variable may start with migrate_ too, unless it is among those that nothing but the role reads."""
    for name in sorted(names):
        if name in known or name.startswith("_") or _RESULTS.fullmatch(name):
            continue
        usual = _as_usual(name)
        if meant := [usual] if usual in known else get_close_matches(usual, SELECTION, n=1, cutoff=0.9):
            yield f"{name} is not a variable of this role: write {meant[0]}."
        elif _SELECTING_WORD.match(usual) or (usual.startswith("migrat") and name in only_ours):
            yield (
                f"{name} is not a variable of this role: select with {', '.join(SELECTION)}, "
                "or rename it if it is your own."
            )


def misplaced(environment: Mapping[str, str], only_ours: Collection[str], values: Mapping[str, Any]) -> Iterator[str]:
    """In the environment, or without the prefix. Where the real variable is set, it may have been set from there."""
    unset = [name for name in SELECTION if is_unset(values[name])]
    for name, value in environment.items():
        if value and _as_usual(name) in unset:
            yield f"{name} is set in the environment, which the role does not read: write -e {_as_usual(name)}=VALUE."
    stems = [name.removeprefix("migrate_") for name in unset]
    for name in sorted(only_ours):
        for stem in get_close_matches(_as_usual(name), stems, n=1, cutoff=0.85):
            yield f"{name} is not a variable of this role: write migrate_{stem}."


def _as_usual(name: str) -> str:
    """MIGRATE_NAMES, migrateNames and --migrate-names are all migrate_names."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()

# SPDX-License-Identifier: GPL-3.0-or-later
"""What cutover.yml, rollback.yml and activate.yml work out from the role's variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._core.errors import KnopsError
from ._settings import FilterError, as_list, as_map, as_text, is_unset

ENTRIES = ("cutover", "rollback", "activate")


def prepared(entry: str, values: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if not is_unset(value)}
    if entry == "cutover" and as_text(given.get("state", "present")) != "present":
        raise KnopsError("A cut-over would send requests to what migrate_state deletes", "leave that variable out")
    try:
        source_is_down = boolean(as_text(given.get("source_is_down", False)))
    except TypeError:
        raise KnopsError("migrate_source_is_down is neither yes nor no", "write one of them") from None
    source = {name: list(map(str, as_list(given.get(name, [])))) for name in ("namespaces", "names", "exclude")}
    try:
        maps = [as_map(given.get(name, {})) for name in ("namespace_map", "name_map")]
    except FilterError as error:
        raise KnopsError(error.message) from None
    return {
        "steps": _steps(given.get("steps", "10,50,100")),
        "source_is_down": source_is_down,
        "selection": {"source": source, "target": _at_target(source, *maps)},
    }


def _steps(value: Any) -> list[int]:
    texts = [str(step).strip() for step in as_list(value)]
    steps = [int(text) for text in texts if text.isdecimal()]
    if not steps or len(steps) < len(texts) or steps != sorted(set(steps)) or steps[0] < 1 or steps[-1] > 100:
        raise KnopsError("Cannot read migrate_steps", "write rising percentages from 1 to 100, such as 10,50,100")
    return steps


def _at_target(source: dict[str, list[str]], namespaces: dict[str, str], names: dict[str, str]) -> dict[str, list[str]]:
    def namespace(old: str) -> str:
        return namespaces.get(old) or namespaces.get("*") or old

    def name(old: str) -> str:
        home, slash, own = old.rpartition("/")
        return (namespace(home) if slash else "") + slash + names.get(own, own)

    renamed = {option: list(map(name, source[option])) for option in ("names", "exclude")}
    return renamed | {"namespaces": list(map(namespace, source["namespaces"]))}

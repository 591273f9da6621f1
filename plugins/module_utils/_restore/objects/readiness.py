# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether an object around the Services works, as far as its status says, and how long that is worth waiting for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ..._backup import dormancy
from ..._core.lists import some
from ..._core.objects import Object, condition, dig, key_of
from ..._core.problem import Effect, Problem
from ..._kinds import handler_of, include_word

# A controller writes a first status at once.
SECONDS_FOR_A_STATUS = 4


def condition_of(obj: Object) -> str | None:
    """The condition that says that it works, where its kind has one."""
    return handler_of(key_of(obj)).ready_condition or ("Ready" if include_word(obj) == "eventing" else None)


def has_status(found: Object) -> bool:
    return bool(dig(found, "status", "conditions"))


def is_ready(found: Object) -> bool:
    name = condition_of(found)
    if name is None or dormancy.is_held(found):
        return True
    generation = found["metadata"].get("generation")
    is_current = dig(found, "status", "observedGeneration") in (None, generation)
    return is_current and condition(found, name).get("status") == "True"


def patience(found: Object) -> float:
    """In seconds."""
    handler = handler_of(key_of(found))
    if not has_status(found):
        return SECONDS_FOR_A_STATUS
    said = condition(found, condition_of(found) or "")
    # An event source passes its Deployment's reason on, and is False for as long as that pod takes to start.
    is_starting = said.get("reason") == "MinimumReplicasUnavailable"
    is_false = said.get("status") == "False"
    return handler.seconds_while_false if is_false and not is_starting else handler.seconds_to_get_ready


def reason(found: Object) -> str:
    if not has_status(found):
        return "no controller has given it a status"
    said = condition(found, condition_of(found) or "")
    if said.get("status") == "True":
        return "its controller has not seen its last change"
    return (
        ": ".join(str(said[field])[:300].rstrip(".") for field in ("reason", "message") if said.get(field))
        or "no reason is given"
    )


def problems(found: Iterable[Object]) -> list[Problem]:
    """A warning for each that does not work; one in all for those that no controller looks after."""
    result, ignored = [], defaultdict(list)
    for obj in found:
        key = key_of(obj)
        if is_ready(obj):
            continue
        if has_status(obj):
            cause = f"{key} is not {condition_of(obj)} at the target ({reason(obj)})"
            result.append(
                Problem("object-not-ready", Effect.WARNS, cause, "It does not work until that is mended", key)
            )
        else:
            ignored["Knative Eventing" if include_word(obj) == "eventing" else "the controller of that kind"].append(
                key
            )
    for controller, keys in ignored.items():
        cause = f"No controller at the target has given a status to {some(keys)}, so that may not work"
        result.append(Problem("no-controller", Effect.WARNS, cause, f"Check that {controller} runs there"))
    return result

# SPDX-License-Identifier: GPL-3.0-or-later
"""What every module does around its one call."""

from __future__ import annotations

import gc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._cluster import notices
from .._core.errors import KnopsError
from .._core.objects import Object
from .._core.results import failed


@dataclass(frozen=True)
class Call:
    params: Object
    check_mode: bool = False
    diff: bool = False


def outcome(task: Callable[[Call], Object], call: Call) -> Object:
    """The task's result. A failure has "failed" and "msg"; either may have "warnings"."""
    # Most of what a task reads stays to its end. At Python's own pace, looking it over is a quarter of a large run.
    gc.set_threshold(50_000)
    with notices.collecting(call.params.get("progress_file")) as told:
        try:
            result = task(call)
        except KnopsError as error:
            result = failed({"changed": False}, str(error))
    if told.warnings:
        result["warnings"] = [*told.warnings, *result.get("warnings", [])]
    return result


def run(module: AnsibleModule, task: Callable[[Call], Object]) -> None:
    result: dict[str, Any] = outcome(task, Call(module.params, module.check_mode, getattr(module, "_diff", False)))
    for warning in dict.fromkeys(result.pop("warnings", [])):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)

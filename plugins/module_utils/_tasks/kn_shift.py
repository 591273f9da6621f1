# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_shift does. _cutover/shift/run.py has the run."""

from __future__ import annotations

from contextlib import ExitStack

from .._backup import shifted
from .._core.objects import Object
from .._core.outcome import Outcome
from .._core.progress import Progress
from .._cutover.shift.plan import failures
from .._cutover.shift.run import Shifted, shift_all, split_of
from .._module import options
from .._module.results import entry
from .._module.run import Call
from .._source.awake import AwakeCluster
from .import_result import counts
from .sides import sides


def shift(call: Call, progress: Progress) -> Object:
    params = call.params | {"source": {option: call.params[option] for option in options.CONNECTION}}
    with ExitStack() as stack:
        source = stack.enter_context(AwakeCluster(call.params, "source"))
        target = None if params["target"] is None else stack.enter_context(AwakeCluster(params["target"], "target"))
        results, plan_id = shift_all(params, source, target, call.check_mode, progress)
    services = list(map(_entry, results))
    warnings = [f"{s['namespace']}/{s['name']}: {text}" for s in services for text in s["warnings"]]
    warnings += [result.message for result in results if result.outcome is Outcome.SKIPPED]
    result: Object = {
        "changed": any(result.shift and result.shift.is_write for result in results),
        "plan_id": plan_id,
        "summary": counts(services),
        "services": services,
        "remaining": [line for result in results for line in _remaining(result)],
        "warnings": warnings if results else ["No Service is selected."],
        **sides(params, target),
    }
    failed = [result.message for result in results if result.outcome is Outcome.FAILED]
    return result | ({"failed": True, "msg": "\n".join(failed)} if failed else {})


def _entry(result: Shifted) -> Object:
    answers, percent = result.answers, shifted.percent(result.after)
    warnings = [f"{text}." for text in result.shift.warnings] if result.shift else []
    if result.outcome is Outcome.UPDATED and answers is not None and not answers.total():
        warnings.append(
            f"no request was forwarded in {result.seconds} s, so no caller has tried the step to {percent}%."
        )
    message = result.message or f"{percent}% of its requests are forwarded"
    return entry(result.workload, result.outcome, message) | {
        "url": result.workload.url,
        "traffic": split_of(result.after),
        "traffic_before": split_of(result.before),
        "percent": percent,
        "percent_before": shifted.watched_percent(result.before),
        "requests": None if answers is None else answers.total(),
        "errors": None if answers is None else failures(answers),
        "warnings": warnings,
    }


def _remaining(result: Shifted) -> list[str]:
    if not result.shift or shifted.percent(result.after) < 100:
        return []
    lines = list(result.shift.remaining)
    if result.answers is not None:
        lines.append(f"{result.answers.total()} requests came through the old cluster in {result.seconds} s.")
    return [f"{result.workload.title}: {line}" for line in lines]

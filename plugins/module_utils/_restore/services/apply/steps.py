# SPDX-License-Identifier: GPL-3.0-or-later
"""The orders in which a workload is written. docs/how-it-works.md explains why each step stands where it does."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..plan.service_plan import Order
from . import configuration, privacy, ready, revisions, route, service, waits
from .writer import ServiceWriter

Action = Callable[[ServiceWriter], None]


class Step(NamedTuple):
    run: Action
    # An undo is a hold too, towards the old state. It takes the same steps, but for those that name another action.
    in_undo: Action | None = None


def _nothing(_writer: ServiceWriter) -> None:
    pass


def _pass_gates(writer: ServiceWriter) -> None:
    if not writer.passed_gates:
        for gate in writer.gates:
            gate.before_traffic(writer)
        ready.wait(writer)
        writer.passed_gates = True


def _create_revisions_first(writer: ServiceWriter) -> None:
    if writer.plan.numbering.revisions_first:
        revisions.create_missing(writer)


def _prove_revisions_first(writer: ServiceWriter) -> None:
    """While the counter has not moved, an undo only has to delete the new Revisions."""
    if writer.plan.numbering.revisions_first:
        revisions.create_missing(writer)
        _pass_gates(writer)
        service.confirm_unedited(writer)


def _pass_gates_if_gradual(writer: ServiceWriter) -> None:
    """Where the Route follows the latest Revision, un-parking is what moves the traffic."""
    if writer.plan.numbering.gradual:
        _pass_gates(writer)


HOLD = (
    # 1. Keep the Configuration apart from its Service: create it parked, or release it.
    Step(configuration.take),
    Step(route.pin),
    # 2. The Service in its final form. It reports NotOwned, and touches neither Configuration nor Route.
    Step(service.write_held),
    # Where something serves, the new Revisions prove themselves now, while giving up still costs nothing.
    Step(_prove_revisions_first, in_undo=_create_revisions_first),
    # 3. Count up to one below the generation wanted.
    Step(configuration.raise_generation),
    # 4. The Revisions, each with its owner and its generation label.
    Step(revisions.put),
    # 5. The real template. Knative finds the Revision that carries this generation, and makes none.
    Step(_pass_gates_if_gradual, in_undo=_nothing),
    Step(waits.for_knative_to_see_revisions),
    Step(configuration.unpark),
    # 6. What traffic needs is Ready, and has passed the gates.
    Step(_pass_gates, in_undo=_nothing),
    Step(waits.for_revisions, in_undo=waits.for_old_latest),
    # 7. The Service gets its Configuration, and traffic moves in one step.
    Step(waits.for_knative_to_see_service, in_undo=waits.for_knative_to_see_old_service),
    Step(service.release_hold),
    Step(route.adopt),
    Step(configuration.hand_over),
)
_STEPS = {
    Order.NONE: (),
    # The planner never chooses this order where there is a gate.
    Order.PLAIN: (Step(service.create),),
    Order.UPDATE: (Step(revisions.put), Step(_pass_gates), Step(waits.for_revisions), Step(service.update)),
    Order.HOLD: HOLD,
}


def forward(writer: ServiceWriter) -> None:
    order = writer.plan.order
    privacy.label_served_tags(writer)
    for step in _STEPS[order]:
        step.run(writer)
    if order is not Order.NONE or writer.waits_for_route:
        waits.for_adoption(writer)
    privacy.publish(writer)
    if order is not Order.NONE:
        service.hand_over_fields(writer)
    if writer.waits_for_route:
        waits.for_route(writer)
    revisions.reserve_kept_pending(writer)
    for gate in writer.gates:
        gate.after_traffic(writer)


def back(writer: ServiceWriter) -> None:
    for step in HOLD:
        (step.in_undo or step.run)(writer)
    revisions.reserve_kept_pending(writer)

# SPDX-License-Identifier: GPL-3.0-or-later
"""The orders in which a workload is written. docs/restore.md explains why each step stands where it does."""

from __future__ import annotations

from .._plan.plan import Order
from . import configuration, head, privacy, revisions, route, waits
from .work import Work


def hold(work: Work) -> None:
    # 1. Keep the Configuration apart from its Service: create it parked, or release it.
    configuration.take(work)
    route.pin(work)
    # 2. The Service in its final form. It reports NotOwned, and touches neither Configuration nor Route.
    template = head.write_held(work)
    # 3. Count up to one below the generation wanted.
    configuration.raise_generation(work, template)
    # 4. The Revisions, each with its owner and its generation label.
    revisions.put(work)
    # 5. The real template. Knative finds the Revision that carries this generation, and makes none.
    waits.before_unparking(work)
    configuration.unpark(work, template)
    # 6. What traffic needs is Ready.
    waits.for_revisions(work)
    # 7. The Service gets its Configuration, and traffic moves in one step.
    head.release_hold(work)
    route.adopt(work)
    configuration.hand_over(work)


def update(work: Work) -> None:
    revisions.put(work)
    waits.for_revisions(work)
    head.update(work)


def carry_out(work: Work, wait: bool) -> None:
    order = work.plan.order
    privacy.label_served_tags(work)
    if order is Order.HOLD:
        hold(work)
    elif order is Order.UPDATE:
        update(work)
    elif order is Order.PLAIN:
        head.create(work)
    if order is not Order.NONE or wait:
        waits.for_adoption(work)
    privacy.lift_shield(work)
    if wait:
        waits.for_route(work)
    revisions.shelve_guarded(work)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Copy the planned images, before anything is written to the cluster."""

from __future__ import annotations

from .._images.blame import blame
from .._images.skopeo import Skopeo
from .._images.transfer import transfer
from .._plan import results
from .._plan.import_plan import ImportPlan
from .run import Run


def copy(plan: ImportPlan, run: Run) -> ImportPlan:
    if not plan.images or plan.settings.gives_up(run.tally.failures):
        return plan
    problems = []
    for image, failure in transfer(plan.images, Skopeo(plan.settings.insecure_registries, run.stop), run.progress):
        run.tally.record(results.of_image(image, failure))
        if failure:
            problems += blame(failure, image.vital_to, ())
    return plan.with_problems(problems)

# SPDX-License-Identifier: GPL-3.0-or-later
"""What looking at images, or copying them, has to tell."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from .._errors import KnopsError
from .._model.objects import Key
from .warnings import some


@dataclass
class Findings:
    # The objects that cannot work at the target, each with the reason.
    problems: list[tuple[Key, KnopsError]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # What could not be looked at, as the end of "Not checked: ...".
    unchecked: list[str] = field(default_factory=list)

    def blame(self, error: KnopsError, vital_to: Iterable[Key], needed_by: Iterable[Key]) -> None:
        """A problem for those who cannot work without the image, and a warning about the others."""
        vital = sorted(set(vital_to))
        told = {(key, str(known)) for key, known in self.problems}
        self.problems += [(key, error) for key in vital if (key, str(error)) not in told]
        if others := set(needed_by).difference(key for key, _error in self.problems):
            self.warnings.append(f"{error} This matters only to a later deploy or rollback of {some(others)}.")

    def add(self, other: Findings) -> None:
        self.problems += other.problems
        self.warnings += other.warnings
        self.unchecked += other.unchecked

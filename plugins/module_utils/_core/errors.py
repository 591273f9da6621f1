# SPDX-License-Identifier: GPL-3.0-or-later
"""The errors that users read. Anything else that reaches a module is a bug."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType


class KnopsError(Exception):
    """cause says what was tried, on which object and why it failed; way_out says what to do about it.

    Neither ends in a full stop. A way out in lower case follows a colon, and one in upper case is a sentence.
    """

    def __init__(self, cause: str, way_out: str = "") -> None:
        super().__init__(cause, way_out)
        self.cause, self.way_out = cause, way_out

    def __str__(self) -> str:
        cause = self.cause.removesuffix(".")
        if not self.way_out:
            return f"{cause}."
        return f"{cause}{':' if self.way_out[0].islower() else '.'} {self.way_out.removesuffix('.')}."

    def about(self, subject: object) -> KnopsError:
        """The same error, with the object that it concerns in front."""
        return KnopsError(f"{subject}: {self.cause}", self.way_out)


def require(module: str, package: str) -> ModuleType:
    """Import a third-party module, or say which package to install into which Python."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise KnopsError(
            f"The Python package {package} cannot be imported ({error})",
            f"install it with '{sys.executable} -m pip install {package}'",
        ) from None

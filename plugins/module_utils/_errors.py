# SPDX-License-Identifier: GPL-3.0-or-later
"""The errors that users read. Anything else that reaches a module is a bug."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType


class KnopsError(Exception):
    """Says what was tried, on which object, why it failed and what to do."""


def require(module: str, package: str) -> ModuleType:
    """Import a third-party module, or say which package to install into which Python."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise KnopsError(
            f"The Python package {package} cannot be imported ({error}): "
            f"install it with '{sys.executable} -m pip install {package}'."
        ) from None

# SPDX-License-Identifier: GPL-3.0-or-later
"""The list of formats."""

from __future__ import annotations

from . import cloud_run, for_git, kn, native, replay

FORMATS = (
    native.FORMAT,
    kn.FORMAT,
    replay.FORMAT,
    for_git.FORMAT,
    cloud_run.FORMAT,
)
# By the values of the option "format".
WRITERS = {format.name: format.writer for format in FORMATS if format.writer}

# SPDX-License-Identifier: GPL-3.0-or-later
"""Labels and annotations that Knative Serving has renamed, and whose old name it no longer reads.

The camel-case names, such as minScale, rolloutDuration and httpOption, are not here: Serving still reads them.
"""

from __future__ import annotations

from ..._core import names
from ..._core.objects import Object, dig

_OLD_VISIBILITY = names.KNATIVE + "visibility"
_RENAMED = (
    # Read until 0.20.
    ("labels", _OLD_VISIBILITY, names.VISIBILITY),
    # Written until 0.5.
    ("labels", names.KNATIVE + "configurationMetadataGeneration", names.GENERATION),
    # Read until 0.12.
    ("annotations", "networking.internal.knative.dev/certificate.class", "networking.knative.dev/certificate.class"),
)


def translate(obj: Object, warnings: list[str]) -> None:
    """Changes, in place, an object whose shape is not checked yet. Where both names are there, the new one wins."""
    for field, old, new in _RENAMED:
        entries = dig(obj, "metadata", field)
        if not isinstance(entries, dict) or old not in entries or (old == _OLD_VISIBILITY and _was_public(obj)):
            continue
        entries.setdefault(new, entries.pop(old))
        if obj["kind"] != "Revision":
            name = dig(obj, "metadata", "name")
            warnings.append(f"{name}: the {field[:-1]} {old} is now {new}, since Knative has renamed it.")


def _was_public(obj: Object) -> bool:
    """Then the source had stopped reading the old label too."""
    url = dig(obj, "status", "url")
    return isinstance(url, str) and ".svc" not in url

# SPDX-License-Identifier: GPL-3.0-or-later
"""How much input is read. A kubectl dump of 10,000 Services fits."""

from __future__ import annotations

from .._core.errors import KnopsError

MIB = 1024 * 1024

FILE_BYTES = 256 * MIB
# A folder or an archive. Velero stores every object twice, and the Pods and events as well.
ARCHIVE_BYTES = 2048 * MIB
# Beyond the first bytes, gzip may expand this many times. Manifests reach 100; padding reaches 1,000.
EXPANSION = 300
FREELY_EXPANDED = 32 * MIB
# Lines, commas, or starts of lists and maps: a bound on the number of values that is known before parsing.
ENTRIES = 12_000_000
DEPTH = 100
ALIASED_VALUES = 3_000_000


def too_big(origin: str, limit: int) -> KnopsError:
    return KnopsError(
        f"{origin} holds more than {limit // MIB} MiB, the most that is read", "split it, for example by namespace"
    )


def too_deep(place: str) -> KnopsError:
    return KnopsError(f"{place}: values are nested more than {DEPTH} deep, which no manifest is", "check the file")

# SPDX-License-Identifier: GPL-3.0-or-later
"""The headers that make a request act as another user. The kubernetes package ignores these fields."""

from __future__ import annotations

from urllib.parse import quote

from ..._core.errors import KnopsError
from ..._core.objects import Object


def headers(user: Object) -> list[tuple[str, str]]:
    """From a kubeconfig's user entry. A name comes once for each of its values."""
    lists = {
        "Impersonate-User": [user["as"]] if user.get("as") else [],
        "Impersonate-Uid": [user["as-uid"]] if user.get("as-uid") else [],
        "Impersonate-Group": user.get("as-groups") or [],
    }
    extra = user.get("as-user-extra") or {}
    if not isinstance(extra, dict):
        raise _malformed()
    for key, values in extra.items():
        lists["Impersonate-Extra-" + quote(str(key), safe="!#$&'*+^`|")] = values or []
    if not all(isinstance(values, list) and all(str(v).isprintable() for v in values) for values in lists.values()):
        raise _malformed()
    # The HTTP library writes headers as Latin-1, and the server reads UTF-8.
    return [(name, str(value).encode().decode("latin-1")) for name, values in lists.items() for value in values]


def _malformed() -> KnopsError:
    return KnopsError(
        "The user to impersonate is malformed",
        "give names without line breaks, a list for as-groups, and a map of lists for as-user-extra",
    )

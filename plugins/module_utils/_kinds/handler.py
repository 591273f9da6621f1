# SPDX-License-Identifier: GPL-3.0-or-later
"""What the import must know about a kind. The defaults suit any kind; a kind's own file says where it differs."""

from __future__ import annotations

from .._model.objects import Key, Object, content


class Handler:
    # The word of the option "include" that takes it along.
    include: str | None = None
    # Its values never reach a message, a diff or a digest.
    holds_secrets = False
    # Whether prune and "state: absent" may delete it.
    prunable = True
    # Where the target does not let us make it, it is left out with a warning.
    optional = False

    def needs(self, obj: Object) -> list[Key]:
        """The objects that come along with this one."""
        return []

    def comparable(self, cleaned: Object) -> Object:
        """Its content, in the form in which two copies are compared."""
        return content(cleaned)

    def updated(self, found: Object, wanted: Object) -> Object:
        """The content that found gets: that of wanted, and what the target's own controllers have put in."""
        return content(wanted)

    def is_placeholder(self, cleaned: Object) -> bool:
        """Whether the cluster made it by itself and nobody has filled it, so that it is no conflict."""
        return False

    def never_replaced(self, found: Object) -> str | None:
        """Why other content at the target cannot be replaced, whatever the options say."""
        return None

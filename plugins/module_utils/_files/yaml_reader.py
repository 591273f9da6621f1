# SPDX-License-Identifier: GPL-3.0-or-later
"""YAML as Kubernetes reads it. Values are built straight from the parser's events: a node tree costs ten times more.

No message quotes a value, an alias or a tag, since an unquoted password may look like any of them.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from typing import Any

from .._core.errors import KnopsError, require
from .._core.objects import Object
from . import limits, scalars

_CORE = "tag:yaml.org,2002:"
_MERGE = object()
_CHARACTERS_PER_VALUE = 64
_PLAIN_SPACES = "replace the no-break spaces, which come with text from a web page, by plain ones"
_SIGNS = (
    (rb"^ *\t", "indent with spaces, not tabs"),
    (rb"^\s*```", "remove the lines of the Markdown code fence"),
    (rb"^\s*(?://|/\*)", 'remove the comment, or start it with "#"'),
    (rb"^(?:<{7}|={7}|>{7})", "resolve the merge conflict"),
    (rb"(?:^ *|:|-)\xc2\xa0", _PLAIN_SPACES),
    (rb"\{\{", "if it is a template, render it first"),
)
_OTHERWISE = "correct it or, if it was cut short, get a whole copy"


def documents(data: bytes, origin: str) -> Iterator[tuple[int, Any]]:
    """Each document that is not empty, with its first line."""
    yaml = require("yaml", "PyYAML")
    try:
        parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(data)
        yield from _Builder(yaml, parser, origin).documents()
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise KnopsError(
            f"{origin}, line {line}: there is a control character or a byte that is not UTF-8",
            "save the file as UTF-8 text",
        ) from None
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # a recent libyaml has a limit of its own, and looks ahead
            raise limits.too_deep(f"{origin}, line {error.problem_mark.line + 1}") from None
        raise _syntax(error, data, origin) from None
    except UnicodeDecodeError:
        raise KnopsError(f"{origin} has a YAML tag that is not UTF-8", "remove it") from None


def _syntax(error: Any, data: bytes, origin: str) -> KnopsError:
    line = error.problem_mark.line + 1
    begun = error.context_mark.line + 1 if error.context_mark else line
    context = f" {error.context} from line {begun}" if begun != line else ""
    # A parser often stumbles a line or two after the fault.
    suspects = reversed(data.split(b"\n", line)[:line][-3:])
    way = next((way for text in suspects for sign, way in _SIGNS if re.search(sign, text)), _OTHERWISE)
    # Without its C parser, PyYAML quotes what it found.
    problem = re.sub(r",? but (?:found|got) .*|(?<=character) '.*'|(?<=handle) '.*'", "", str(error.problem))
    return KnopsError(f"{origin}, line {line}: this is not valid YAML ({problem}{context})", way)


class _Builder:
    def __init__(self, yaml: Any, parser: Any, origin: str) -> None:
        self.yaml = yaml
        self.next = parser.get_event
        self.origin = origin
        # Keys and most values repeat thousands of times: resolve each once and share the string.
        self.plain: dict[str, Any] = {"<<": _MERGE}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.weight = 0
        self.aliased = 0

    def documents(self) -> Iterator[tuple[int, Any]]:
        found = []
        while not isinstance(event := self.next(), self.yaml.StreamEndEvent):
            if isinstance(event, self.yaml.NodeEvent):
                found.append((event, self.value(event, 0)))
        for event, value in found:
            if value is not None:
                yield event.start_mark.line + 1, self.unshared(value, 0, event) if self.aliased else value

    def place(self, event: Any) -> str:
        return f"{self.origin}, line {event.start_mark.line + 1}"

    def error(self, event: Any, problem: str, way_out: str) -> KnopsError:
        return KnopsError(f"{self.place(event)}: {problem}", way_out)

    def value(self, event: Any, depth: int, key: bool = False) -> Any:
        kind = type(event)
        before = self.weight
        self.weight += 1
        if kind is self.yaml.ScalarEvent:
            self.weight += len(event.value) // _CHARACTERS_PER_VALUE
            value = self.scalar(event)
            if value is _MERGE and not key:
                value = "<<"
        elif kind is self.yaml.AliasEvent:
            return self.alias(event)
        elif depth >= limits.DEPTH:
            raise limits.too_deep(self.place(event))
        elif kind is self.yaml.MappingStartEvent:
            value = self.mapping(depth + 1)
        else:
            value = []
            while type(item := self.next()) is not self.yaml.SequenceEndEvent:
                value.append(self.value(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = ("<<" if value is _MERGE else value, self.weight - before)
        return value

    def scalar(self, event: Any) -> Any:
        text = event.value
        if event.tag:
            return self.tagged(event)
        if event.style:
            return text
        if text not in self.plain:
            self.plain[text] = self.resolved(event)
        return self.plain[text]

    def resolved(self, event: Any) -> scalars.Scalar:
        try:
            return scalars.resolve(event.value)
        except ValueError:
            raise self.error(event, "Kubernetes takes no infinity or NaN", "put the value in quotes") from None

    def tagged(self, event: Any) -> Any:
        tag = event.tag.removeprefix(_CORE)
        if tag in ("str", "timestamp", "!", "!unsafe"):
            return event.value
        if tag in ("int", "float", "bool", "null"):
            return self.resolved(event)
        if tag == "merge":
            return _MERGE
        if tag == "binary":
            try:
                return base64.b64decode(event.value).decode()
            except ValueError:
                raise self.error(event, "the !!binary value is not base64 of UTF-8 text", "write it as text") from None
        if tag == "!vault":
            raise self.error(event, "this value is encrypted with Ansible Vault", "put its plain text in a copy")
        raise self.error(event, 'a value starts with "!", which YAML takes for a tag', "put it in quotes")

    def mapping(self, depth: int) -> Object:
        own: Object = {}
        merged: Object = {}
        while type(event := self.next()) is not self.yaml.MappingEndEvent:
            key = self.value(event, depth, key=True)
            value = self.value(self.next(), depth)
            if key is _MERGE:
                for source in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self.error(event, '"<<" merges only mappings', "point it at one")
                    merged.update(source)
                continue
            if type(key) is not str:
                if isinstance(key, dict | list):
                    raise self.error(
                        event, "a key is not text", "put {{ ... }} in quotes, or render the template first"
                    )
                key = scalars.as_key(key)
            elif key[:1] == "\xa0" and not getattr(event, "style", None):
                raise self.error(event, "YAML takes this indentation for part of the key", _PLAIN_SPACES)
            if key in own:
                raise self.error(
                    event, f"the key {key[:80]!r} appears twice", 'remove one, or put "---" between two objects'
                )
            own[key] = value
        return merged | own if merged else own

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.error(event, 'a value starts with "*" but names no finished anchor', "put it in quotes")
        value, weight = self.anchors[event.anchor]
        self.weight += weight
        self.aliased += weight
        if self.aliased > limits.ALIASED_VALUES:
            raise self.error(event, f"aliases expand to more than {limits.ALIASED_VALUES:,} values", "use fewer")
        return value

    def unshared(self, value: Any, depth: int, event: Any) -> Any:
        """Expand aliases, now that their size is known to be fine, so that a change to one place stays there."""
        if not isinstance(value, dict | list):
            return value
        if depth >= limits.DEPTH:
            raise limits.too_deep(self.place(event))
        if isinstance(value, list):
            return [self.unshared(item, depth + 1, event) for item in value]
        return {key: self.unshared(item, depth + 1, event) for key, item in value.items()}

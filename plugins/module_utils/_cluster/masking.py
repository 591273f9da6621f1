# SPDX-License-Identifier: GPL-3.0-or-later
"""Take Secret values out of what a server says. A webhook may quote the object that it refuses or warns about."""

from __future__ import annotations

import base64
import functools
import json
import math
import re
import threading
from collections.abc import Iterable, Iterator

HIDDEN = "(hidden)"
LONGEST_TEXT = 1500
# In a text about a Secret every value is masked, and so is any piece of a value that has this many characters.
_PIECE = 8
# Elsewhere a value such as "1" or "app" is far more likely a coincidence than a leak, and so is a short piece.
_WHOLE_ELSEWHERE = 8
_PIECE_ELSEWHERE = 24
# A shorter value counts only as a word of its own, or "1" would be found in "v1".
_INSIDE_WORDS = 4
_GO_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", '"': '"', "\\": "\\"}
_NOT_PLAIN = re.compile(r'[^ -~]|["\\]')


class Masker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: set[str] = set()
        # Most runs meet no refusal, so a value is spelled out only when the first text comes.
        self._waiting: set[str] = set()
        self._spellings: set[str] = set()
        self._joined = ""
        # A server gives the same warning for each of thousands of Services.
        self._masked = functools.lru_cache(maxsize=64)(self._mask)

    def add(self, values: Iterable[str]) -> None:
        """The values are base64, as in a Secret's data."""
        given = {value for value in values if isinstance(value, str) and value}
        with self._lock:
            self._waiting |= given - self._values
            self._values |= given

    def shown(self, text: str, *, about_secret: bool) -> str:
        """The text without the values, on one line, and cut to a readable length."""
        with self._lock:
            if self._waiting:
                self._spellings.update(*map(_spellings, self._waiting))
                self._joined = "\n".join(self._spellings)
                self._waiting.clear()
                self._masked.cache_clear()
            # Both sides are folded alike, so a value is found however the server broke its lines.
            return self._masked(_folded(text), about_secret)

    def _mask(self, text: str, about_secret: bool) -> str:
        piece, shortest = (_PIECE, 1) if about_secret else (_PIECE_ELSEWHERE, _WHOLE_ELSEWHERE)
        # One byte for each character of the text: 1 where it belongs to a value.
        secret = bytearray(len(text))
        for spelling in self._spellings:
            if len(spelling) >= shortest:
                for start in _places(spelling, text):
                    secret[start : start + len(spelling)] = b"\1" * len(spelling)
        end = _mark_pieces(text, secret, self._joined, piece)
        runs = (run.span() for run in re.finditer(b"\0+|\1+", secret[:end]))
        return "".join(HIDDEN if secret[start] else text[start:stop] for start, stop in runs)[:LONGEST_TEXT]


def _places(spelling: str, text: str) -> Iterator[int]:
    start = text.find(spelling)
    while start >= 0:
        end = start + len(spelling)
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if len(spelling) >= _INSIDE_WORDS or not any(map(str.isalnum, neighbours)):
            yield start
        start = text.find(spelling, end)


def _mark_pieces(text: str, secret: bytearray, joined: str, piece: int) -> int:
    """Mark what the text shares with any value. Returns where it stopped, with enough of the text left to show."""
    half = piece // 2

    # Each window holds one whole block of half its length. Most blocks are in no value, which rules out many windows.
    @functools.cache
    def is_shared(block: int) -> bool:
        return text[block * half : (block + 1) * half] in joined

    position = visible = found = 0
    while position < len(text) and visible < LONGEST_TEXT:
        window = text[position : position + piece]
        if len(window) == piece and not all(secret[position : position + piece]):
            if found >= 0 and joined.startswith(window, found + 1):
                found += 1  # a long quotation goes on
            else:
                found = joined.find(window) if is_shared(math.ceil(position / half)) else -1
            if found >= 0:
                secret[position : position + piece] = b"\1" * piece
        visible += not secret[position]
        position += 1
    return position


def _spellings(encoded: str) -> set[str]:
    """The ways in which a server, or a webhook in Go or another language, writes a value."""
    try:
        raw = base64.b64decode(encoded)
    except ValueError:
        raw = encoded.encode(errors="replace")
    plain = raw.decode(errors="replace")
    as_json = _as_json(plain)
    quoted = {
        as_json,
        json.dumps(plain)[1:-1],
        re.sub("[<>&\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", as_json),
        _NOT_PLAIN.sub(_go_escape, raw.decode(errors="surrogateescape")),
    }
    forms = {encoded, encoded.rstrip("="), plain, *quoted, *map(_as_json, quoted)}
    # Go prints bytes as numbers. Of a large value the start is all that fits into a text.
    start = raw[:LONGEST_TEXT]
    if start:
        forms |= {f"[{' '.join(map(str, start))}]", "{" + ", ".join(map(hex, start)) + "}"}
    return set(filter(None, map(_folded, forms)))


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _go_escape(match: re.Match[str]) -> str:
    """One character as Go's %q writes it."""
    character, code = match[0], ord(match[0])
    if character in _GO_ESCAPES:
        return "\\" + _GO_ESCAPES[character]
    if character.isprintable():
        return character
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:  # a control character, or a byte that is not UTF-8
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _folded(text: str) -> str:
    return " ".join(text.split())

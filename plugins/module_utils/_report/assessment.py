# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_info returned: as lines for a terminal, as Markdown and as one HTML page."""

from __future__ import annotations

from collections import defaultdict

from .._core.lists import shortened, some
from .._core.objects import Object
from .._core.traffic import split
from . import drawing, html, markdown
from .html import text
from .markdown import code
from .run import Run
from .view import MORE, first_rows, plain, title

# By a finding's effect, worst first.
LABELS = {"blocks": "BLOCKS", "by_hand": "BY HAND", "warns": "WARNING", "unchecked": "UNSURE"}
_HEADINGS = {"blocks": "What blocks", "by_hand": "What to do by hand", "warns": "Warnings", "unchecked": "Not checked"}
_TONES = {"blocks": "bad", "by_hand": "warn"}
_READY = {True: "yes", False: "no", None: "unknown"}
_COUNTED = {"services": "Services", "blocks": "blocking", "by_hand": "by hand", "images": "images", "waves": "waves"}
_STYLE = drawing.STYLE + "td div { overflow-wrap: anywhere } code.wave { user-select: all }"
_LINE = 110


def table(result: Object, most: int) -> list[str]:
    services, summary = worst_first(result["services"]), result["summary"]
    rows = [(_name(s), _READY[s["ready"]], split(s.get("traffic")), ", ".join(s.get("images", []))) for s in services]
    lines = first_rows(("SERVICE", "READY", "TRAFFIC", "IMAGES"), rows, most, summary["services"])
    for effect, label in LABELS.items():
        messages = _messages(result, effect)
        lines += [f"{label:9}{message}" for message in shortened(messages, most, MORE, summary[effect] - len(messages))]
    registries = f"{summary['registries']} {'registry' if summary['registries'] == 1 else 'registries'}"
    lines.append(f"{'IMAGES':9}{summary['images']}, from {registries}")
    waves = [f"{number}: {some(wave, most)}" for number, wave in _numbered(result)]
    waves = shortened(waves, most, MORE, summary["waves"] - len(waves))
    if len("   ".join(waves)) <= _LINE:
        waves = ["   ".join(waves) or "none"]
    lines += [f"{'' if index else 'WAVES':9}{wave}" for index, wave in enumerate(waves)]
    return [plain(line) for line in lines]


def page(result: Object, run: Run) -> str:
    services, summary = result["services"], result["summary"]
    callers = defaultdict(list)
    for service in services:
        for callee in service["calls"]:
            callers[callee].append(_name(service))
    waves = [(html.word(n), _wave(wave)) for n, wave in _numbered(result)]
    rows = [_row(service, callers[_name(service)]) for service in worst_first(services)]
    pulled = [
        (_image(image["source"] or "none", image["digest"]), _image(_moved(image), None)) for image in result["images"]
    ]
    parts = [
        html.tiles((summary[count], words, _TONES.get(count, "")) for count, words in _COUNTED.items()),
        *(html.section(name, html.bullets(_messages(result, e), _TONES.get(e, ""))) for e, name in _HEADINGS.items()),
        html.section("Waves", html.table(("Wave", "Services, as migrate_names takes them"), waves)),
        html.section("Calls and events", _drawing(result)),
        html.section("Services", html.table(("Service", "Ready", "Wave", "Traffic", "Uses", "Called by"), rows)),
        html.section("Left behind", html.bullets(map(title, result["left_behind"]))),
        html.section("Images", html.table(("At the source", "At the target"), pulled)),
    ]
    return html.document(result, run, parts, _STYLE)


def as_markdown(result: Object, run: Run) -> str:
    blocks = [", ".join(f"{result['summary'][count]} {words}" for count, words in _COUNTED.items())]
    for effect, name in _HEADINGS.items():
        blocks += markdown.section(name, markdown.bullets(_messages(result, effect)))
    blocks += markdown.section("Waves", "\n".join(f"{n}. {code(','.join(wave))}" for n, wave in _numbered(result)))
    services = [
        [code(cell) for cell in (_name(s), _READY[s["ready"]], split(s["traffic"]))]
        + [", ".join(map(code, names)) for names in (s["uses"], _callees(s))]
        for s in worst_first(result["services"])
    ]
    blocks += markdown.section("Services", markdown.table(["Service", "Ready", "Traffic", "Uses", "Calls"], services))
    events = [[code(flow["sender"]), code(flow["receiver"])] for flow in result["events"]]
    blocks += markdown.section("Events", markdown.table(["From", "To"], events))
    blocks += markdown.section("Left behind", markdown.bullets(map(title, result["left_behind"])))
    pulled = [[code(image["source"]), code(_moved(image)), code(image["digest"])] for image in result["images"]]
    blocks += markdown.section("Images", markdown.table(["At the source", "At the target", "Digest"], pulled))
    return markdown.document(result, run, blocks)


def _name(service: Object) -> str:
    """As the option names takes it, also for a Configuration."""
    return title(service | {"kind": None})


def worst_first(services: list[Object]) -> list[Object]:
    rank = {effect: index for index, effect in enumerate(_TONES)}
    return sorted(services, key=lambda service: (rank.get(service["effect"], len(rank)), _name(service)))


def _messages(result: Object, effect: str) -> list[str]:
    return [sentence(finding) for finding in result["findings"] if finding["effect"] == effect]


def sentence(finding: Object) -> str:
    """A finding about one field does not name its object in its message."""
    place = f"{title(finding)}: {finding['field']}: " if finding["field"] else ""
    return f"{place}{finding['message']}" + (f" [{finding['code']}]" if finding["severity"] == "error" else "")


def _numbered(result: Object) -> list[tuple[int, list[str]]]:
    return list(enumerate(result["waves"], 1))


def _wave(names: list[str]) -> str:
    """Without spaces, at which "-e migrate_names=..." would end."""
    return f'<code class="wave">{",<wbr>".join(map(html.word, names))}</code>'


def _moved(image: Object) -> str:
    return "the same" if image["source"] == image["target"] else image["target"]


def _image(name: str, digest: str | None) -> str:
    return html.name(name) + (f'<code class="dim">{text(digest)}</code>' if digest else "")


def _row(service: Object, callers: list[str]) -> tuple[str, ...]:
    name = f'<b class="{_TONES.get(service["effect"], "")}">{html.name(_name(service))}</b>'
    ready = html.word(_READY[service["ready"]], "bad" if service["ready"] is False else "")
    columns = (split(service["traffic"]).split(", "), service["uses"], callers)
    return name, ready, html.word(service["wave"]), *map(_stack, columns)


def _stack(entries: list[str]) -> str:
    stack = "".join(f"<div>{text(entry)}</div>" for entry in entries)
    return stack if len(entries) <= 6 else f"<details><summary>{len(entries)} of them</summary>{stack}</details>"


def _callees(service: Object) -> list[str]:
    return [*service["calls"], *service["calls_outside"]]


def _drawing(result: Object) -> str:
    calls = [(_name(service), callee) for service in result["services"] for callee in _callees(service)]
    events = [(flow["sender"], flow["receiver"]) for flow in result["events"]]
    # The name of any other kind than a Service starts with that kind and a space.
    tones = {name: "event" for flow in events for name in flow if " " in name}
    tones |= {title(entry): "dim" for entry in result["left_behind"]}
    tones |= {_name(service): _TONES.get(service["effect"], "") for service in result["services"]}
    return drawing.drawing(calls, events, tones)

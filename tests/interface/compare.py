"""What a user of one interface would lose with another."""

from pathlib import Path

import yaml

# How describe.py names a rule that one of several options must be given.
ONE_OF = "(one of"
RELEASED = yaml.safe_load(Path(__file__).with_name("released.yaml").read_text())


def breaks(released, now):
    """One line for each loss. Additions are none, unless every playbook would have to use them."""
    found = []
    for part, entries in released.items():
        if part not in now:
            found.append(f"{part}: gone")
            continue
        for name, facts in entries.items():
            if name.startswith(ONE_OF) and name not in now[part]:
                continue  # A rule that is dropped refuses nothing.
            faults = _faults(facts, now[part][name], entries) if name in now[part] else ["is gone"]
            found += [f"{part}: {name} {fault}" for fault in faults]
        for name in now[part].keys() - entries.keys():
            parent = name.rpartition(".")[0]
            if now[part][name].get("required") and (not parent or parent in entries):
                found.append(f"{part}: {name} is new and required")
    return found


def _faults(old, new, released_names):
    if new.get("type") != "raw":  # Which takes any value.
        for fact in ("type", "elements"):
            if fact in old and new.get(fact) != old[fact]:
                yield f"has the {fact} {new.get(fact)!r}, not {old[fact]!r}"
    for fact in ("default", "position"):
        if new.get(fact) != old.get(fact):
            yield f"has the {fact} {new.get(fact)!r}, not {old.get(fact)!r}"
    if "choices" in new and "choices" not in old:
        yield "no longer takes any value"
    for fact in ("aliases", "verbs", *(["choices"] if "choices" in new else [])):
        if lost := [value for value in old.get(fact, []) if value not in new.get(fact, [])]:
            yield f"has lost the {fact} {lost}"
    if new.get("required") and not old.get("required"):
        yield "is now required"
    if old.get("no_log") and not new.get("no_log"):
        yield "is no longer hidden from logs"
    for other in new.get("excludes", []):
        if other in released_names and other not in old.get("excludes", []):
            yield f"no longer goes with {other}"

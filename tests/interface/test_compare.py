"""The comparison lets additions pass, and finds every kind of loss."""

import copy

import pytest

from tests.interface.compare import ONE_OF, RELEASED, breaks

IMPORT = "options of kn_import"
ROLE = "entry point main of the role migrate"
RIGHTS = "rights of the Role knops-import in rbac/import.yaml"


def changed(part, name, **facts):
    """The released interface with other facts for one name. None takes a fact away."""
    now = copy.deepcopy(RELEASED)
    merged = now.setdefault(part, {}).get(name, {}) | facts
    now[part][name] = {fact: value for fact, value in merged.items() if value is not None}
    return now


@pytest.mark.parametrize("part", RELEASED)
def test_every_single_removal_is_found(part):
    assert RELEASED[part]
    assert breaks(RELEASED, {other: RELEASED[other] for other in RELEASED if other != part}) == [f"{part}: gone"]
    for name in RELEASED[part]:
        rest = {other: facts for other, facts in RELEASED[part].items() if other != name}
        expected = [] if name.startswith(ONE_OF) else [f"{part}: {name} is gone"]
        assert breaks({part: RELEASED[part]}, {part: rest}) == expected


@pytest.mark.parametrize(
    ("part", "name", "facts"),
    [
        (IMPORT, "colour", {"type": "str", "default": "red"}),
        (IMPORT, "source.colour", {"type": "str"}),
        (IMPORT, "colours.name", {"required": True}),
        (IMPORT, "on_conflict", {"choices": ["fail", "rename", "skip", "ask"]}),
        (IMPORT, "on_conflict", {"choices": None}),
        (IMPORT, "names", {"type": "raw", "elements": None}),
        (IMPORT, "src", {"excludes": ["bundle", "source", "colour"], "aliases": ["path"]}),
        ("options of kn_convert", "src", {"required": None}),
        ("options of kn_paint", "colour", {"required": True}),
        (RIGHTS, "configmaps", {"verbs": ["get", "list", "create", "patch", "delete"]}),
    ],
)
def test_additions_pass(part, name, facts):
    assert breaks(RELEASED, changed(part, name, **facts)) == []


@pytest.mark.parametrize(
    ("part", "name", "facts", "fault"),
    [
        (IMPORT, "wait", {"type": "str"}, "has the type 'str', not 'bool'"),
        (IMPORT, "names", {"elements": "dict"}, "has the elements 'dict', not 'str'"),
        (IMPORT, "wait", {"default": False}, "has the default False, not True"),
        (IMPORT, "overwrite", {"default": None}, "has the default None, not False"),
        (IMPORT, "max_failures", {"default": 3}, "has the default 3, not None"),
        (IMPORT, "on_conflict", {"choices": ["fail", "skip"]}, "has lost the choices ['rename']"),
        (IMPORT, "context", {"choices": ["prod"]}, "no longer takes any value"),
        (IMPORT, "context", {"required": True}, "is now required"),
        (IMPORT, "colour", {"required": True}, "is new and required"),
        (IMPORT, "(one of, 2)", {"required": True, "choices": ["names", "query"]}, "is new and required"),
        (IMPORT, "source.colour", {"required": True}, "is new and required"),
        (IMPORT, "source.api_key", {"no_log": None}, "is no longer hidden from logs"),
        (IMPORT, "wait", {"excludes": ["verify"]}, "no longer goes with verify"),
        (ROLE, "migrate_revisions", {"choices": ["routed", "all"]}, "has lost the choices ['']"),
        ("return values of kn_import", "services", {"type": "dict"}, "has the type 'dict', not 'list'"),
        ("arguments of the filter table", "most", {"position": 2}, "has the position 2, not 1"),
        (RIGHTS, "configmaps", {"verbs": ["get", "list", "create"]}, "has lost the verbs ['patch']"),
    ],
)
def test_a_change_that_can_break_a_playbook_fails(part, name, facts, fault):
    assert breaks(RELEASED, changed(part, name, **facts)) == [f"{part}: {name} {fault}"]

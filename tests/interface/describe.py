"""The collection's interface as plain values: {part: {name: facts}}, in the shape of released.yaml."""

import importlib
import inspect
import itertools
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
PLUGINS = "ansible_collections.knops.knative.plugins"
OPTION_FACTS = ("type", "elements", "default", "choices", "required", "aliases", "no_log")


def interface():
    return _modules() | _roles() | _playbooks() | _filters() | _rights()


def _load(path):
    return yaml.safe_load((ROOT / path).read_text())


def _plugins(kind):
    names = sorted(path.stem for path in ROOT.glob(f"plugins/{kind}/[a-z]*.py"))
    return {name: importlib.import_module(f"{PLUGINS}.{kind}.{name}") for name in names}


def _flat(specs, nested, facts):
    """A suboption is named "source.host"."""
    found = {}
    for name, spec in specs.items():
        found[name] = {fact: spec[fact] for fact in facts if spec.get(fact) is not None}
        found |= {f"{name}.{inner}": rest for inner, rest in _flat(spec.get(nested, {}), nested, facts).items()}
    return found


def _modules():
    parts = {}
    for name, module in _plugins("modules").items():
        options = _flat(module.ARGUMENTS["argument_spec"], "options", OPTION_FACTS)
        for group in module.ARGUMENTS.get("mutually_exclusive", []):
            for one, other in itertools.permutations(group, 2):
                options[one].setdefault("excludes", []).append(other)
        for number, group in enumerate(module.ARGUMENTS.get("required_one_of", []), 1):
            options[f"(one of, {number})"] = {"required": True, "choices": list(group)}
        parts[f"options of {name}"] = options
        parts[f"return values of {name}"] = _flat(yaml.safe_load(module.RETURN), "contains", ("type", "elements"))
    for group, members in _load("meta/runtime.yml")["action_groups"].items():
        parts[f"action group {group}"] = {member: {} for member in members}
    return parts


def _roles():
    parts = {}
    for role in sorted(ROOT.glob("roles/*")):
        defaults = _load(role / "defaults/main.yml")
        parts[f"defaults of the role {role.name}"] = {name: {"default": value} for name, value in defaults.items()}
        for entry, spec in _load(role / "meta/argument_specs.yml")["argument_specs"].items():
            if (role / f"tasks/{entry}.yml").exists():
                parts[f"entry point {entry} of the role {role.name}"] = _flat(spec["options"], "options", OPTION_FACTS)
    return parts


def _playbooks():
    paths = sorted([*ROOT.glob("*.yml"), *ROOT.glob("playbooks/*.yml")])
    return {"playbooks": {str(path.relative_to(ROOT)): {} for path in paths if isinstance(_load(path), list)}}


def _filters():
    parts = {}
    for module in _plugins("filter").values():
        for name, function in module.FilterModule().filters().items():
            documented = yaml.safe_load(module.DOCUMENTATION)["options"]
            arguments = parts[f"arguments of the filter {name}"] = {}
            # The first parameter is the filter's input, whose name no playbook sees.
            for position, parameter in enumerate(list(inspect.signature(function).parameters.values())[1:], 1):
                given = {"required": True} if parameter.default is parameter.empty else {"default": parameter.default}
                arguments[parameter.name] = {"position": position, **given}
                if choices := documented.get(parameter.name, {}).get("choices"):
                    arguments[parameter.name]["choices"] = list(choices)
    return parts


def _rights():
    """One entry for each resource, however the rules group them."""
    parts = {}
    for path in sorted(ROOT.glob("rbac/*.yaml")):
        for role in yaml.safe_load_all(path.read_text()):
            rights = parts[f"rights of the {role['kind']} {role['metadata']['name']} in rbac/{path.name}"] = {}
            for rule in role.get("rules", []):
                names = rule.get("resourceNames", [None])
                for group, resource, name in itertools.product(rule["apiGroups"], rule["resources"], names):
                    title = (f"{resource}.{group}" if group else resource) + (f" named {name}" if name else "")
                    facts = {"group": group, "resource": resource, "verbs": []} | ({"object": name} if name else {})
                    rights.setdefault(title, facts)["verbs"] += rule["verbs"]
    return parts

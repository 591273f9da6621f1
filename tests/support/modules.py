"""Call a module's task in this process: the same argument checks and result as under Ansible, a second sooner."""

import importlib
import json

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.knops.knative.plugins.module_utils._module.run import Call, outcome


def attempt(name, check_mode=False, diff=False, **params):
    """The module's result, failed or not."""
    module = importlib.import_module(f"ansible_collections.knops.knative.plugins.modules.{name}")
    checked = ArgumentSpecValidator(**module.ARGUMENTS).validate(json.loads(json.dumps(params, default=str)))
    assert not checked.error_messages, checked.error_messages
    return outcome(module.task, Call(checked.validated_parameters, check_mode, diff))


def succeed(name, **params):
    result = attempt(name, **params)
    assert not result.get("failed"), result["msg"]
    return result


def fail(name, **params):
    result = attempt(name, **params)
    assert result.get("failed"), result
    return result

# SPDX-License-Identifier: GPL-3.0-or-later
"""The role's and AWX's data, read without Ansible."""

import yaml

from tests.playbooks.running import ROOT


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("!unsafe", Loader.construct_scalar)


def load(path):
    return yaml.load((ROOT / path).read_text(), Loader)


AWX = load("awx/definitions.yml")
TEMPLATES = {template["name"]: template for template in AWX["knative_awx_job_templates"]}
ENTRIES = load("roles/migrate/meta/argument_specs.yml")["argument_specs"]

# SPDX-License-Identifier: GPL-3.0-or-later
---
# What the scenarios share. docs/playbooks.md says how to run them.
prerun: false
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections:${ANSIBLE_COLLECTIONS_PATH:-~/.ansible/collections}
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/../shared/inventory.yml
  playbooks:
    destroy: ../shared/cleanup.yml
scenario:
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
    # Not "cleanup": only this step makes molecule forget that it has prepared.
    - destroy

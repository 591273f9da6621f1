# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Prove that a backup restores, and time it
  hosts: "{{ lookup('knops.knative._hosts', migrate_hosts | default('')) }}"
  serial: "{{ migrate_serial | default('') | knops.knative.option([0], 'batches') }}"
  max_fail_percentage: "{{ migrate_max_fail_percentage | default('') | knops.knative.option(100) }}"
  gather_facts: false
  vars:
    # A host stands for a cluster. Nothing logs in to it, whatever the inventory says.
    ansible_connection: local
    # With localhost in an inventory, as in AWX, discovery would pick a Python that lacks our packages.
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    # Credentials reach the module through a pipe, not through a file.
    ansible_pipelining: true
    _migrate_sum_up: true
  tasks:
    - name: Run, and publish how that went
      block:
        - name: Run the role
          ansible.builtin.import_role:
            name: knops.knative.migrate
            tasks_from: drill
            # The modules check every value themselves, so this would only cost a task.
            rolespec_validate: false

        - name: Note that all went well
          ansible.builtin.set_fact:
            _migrate_has_ended: true
      always:
        - name: Publish the metrics
          knops.knative._metrics:
            to: "{{ migrate_metrics }}"
            playbook: drill
            origin: "{{ migrate_origin }}"
            context: "{{ migrate_target_context }}"

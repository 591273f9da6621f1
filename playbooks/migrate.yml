# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Migrate Knative Services from one cluster to another
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    # With localhost in an inventory, as in AWX, discovery would pick a Python that lacks our packages.
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    # Credentials reach the module through a pipe, not through a file.
    ansible_pipelining: true
  tasks:
    - name: Run the role
      ansible.builtin.import_role:
        name: knops.knative.migrate
        tasks_from: main

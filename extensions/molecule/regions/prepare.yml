# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Prepare
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Fill the source
      ansible.builtin.import_tasks: ../shared/tasks/fill.yml

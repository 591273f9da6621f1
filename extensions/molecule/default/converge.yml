# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Migrate
      ansible.builtin.import_role:
        name: knops.knative.migrate

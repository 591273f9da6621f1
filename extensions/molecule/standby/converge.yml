# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/sync.yml
  tasks:
    - name: Sync again
      ansible.builtin.import_role:
        name: knops.knative.migrate

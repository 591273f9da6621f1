# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Prepare
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Fill the source
      ansible.builtin.import_tasks: ../shared/tasks/fill.yml

    - name: Migrate for the first time
      ansible.builtin.import_role:
        name: knops.knative.migrate

    - name: Deploy other code on each side, which both name cart-00004
      ansible.builtin.include_tasks: ../shared/tasks/deploy.yml
      loop:
        - {number: 4, code: source}
        - {number: 4, code: hotfix, at: "{{ at_target }}"}
      loop_control:
        loop_var: deploy

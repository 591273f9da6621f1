# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Prepare
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/sync.yml
  tasks:
    - name: Fill the source
      ansible.builtin.import_tasks: ../shared/tasks/fill.yml

    - name: Deploy two more Services
      ansible.builtin.include_tasks: ../shared/tasks/deploy.yml
      loop:
        - {name: sale, number: 1, code: sale}
        - {name: search, number: 1, code: first}
      loop_control:
        loop_var: deploy

    - name: Sync for the first time
      ansible.builtin.import_role:
        name: knops.knative.migrate

    - name: Delete both at the source
      ansible.builtin.command: "{{ at_source }} delete ksvc sale search --cascade=foreground --timeout=300s"
      changed_when: true

    - name: Make one of them again, deploy the sample, and give the standby a Service of its own
      ansible.builtin.include_tasks: ../shared/tasks/deploy.yml
      loop:
        - {name: search, number: 1, code: second}
        - {number: 4, code: four}
        - {name: probe, number: 1, code: probe, at: "{{ at_target }}"}
      loop_control:
        loop_var: deploy

# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read what is served
      ansible.builtin.command: "{{ at_source }} {{ get_splits }}"
      register: splits
      changed_when: false

    - name: Require what was served before the loss
      ansible.builtin.assert:
        that:
          - splits.stdout != ''
          - splits.stdout == lookup('ansible.builtin.file', scratch ~ '/files/splits.txt')

    - name: Check that the sample can be deployed to
      ansible.builtin.include_tasks: ../shared/tasks/future.yml
      vars:
        restored_at: "{{ at_source }}"
      when: not test_manifests

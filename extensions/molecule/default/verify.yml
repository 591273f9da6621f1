# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read both sides
      ansible.builtin.command: "{{ item }} {{ get_splits }}"
      loop: ["{{ at_source }}", "{{ at_target }}"]
      register: splits
      changed_when: false

    - name: Require the same Services, Ready and with the same traffic
      ansible.builtin.assert:
        that:
          - splits.results[0].stdout != ''
          - splits.results[0].stdout == splits.results[1].stdout

    - name: Check that the sample can be deployed to
      ansible.builtin.include_tasks: ../shared/tasks/future.yml
      vars:
        restored_at: "{{ at_target }}"
      when: not test_manifests

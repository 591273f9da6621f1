# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the standby
      ansible.builtin.command: "{{ at_target }} {{ item }}"
      loop:
        - "{{ get_splits }}"
        - get revision search-00001 --output=jsonpath='{.spec.containers[0].env[0].value}'
      register: found
      changed_when: false

    - name: Require the source's Services and the standby's own, and no other
      ansible.builtin.assert:
        that:
          - found.results[0].stdout_lines == served
          - found.results[1].stdout == 'second'
      vars:
        served:
          - cart True cart-00004=100/
          - probe True probe-00001=100/
          - search True search-00001=100/

# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the target
      ansible.builtin.command: "{{ at_target }} {{ item }}"
      loop: ["{{ get_splits }}", "{{ get_code }}"]
      register: found
      changed_when: false

    - name: Require the source's code to be served under a new name, and the hotfix to be kept
      ansible.builtin.assert:
        that:
          - "'cart-00004=hotfix' in code"
          - renamed | length == 1
          - found.results[0].stdout == 'cart True ' ~ renamed[0] ~ '=100/'
      vars:
        code: "{{ found.results[1].stdout_lines }}"
        renamed: "{{ code | select('search', '=source$') | map('replace', '=source', '') | list }}"

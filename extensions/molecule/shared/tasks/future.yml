# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Deploy once more
  ansible.builtin.include_tasks: deploy.yml
  vars:
    deploy: {number: 4, code: next, at: "{{ restored_at }}"}

- name: Require each Revision to be its own code
  ansible.builtin.command: "{{ restored_at }} {{ get_code }}"
  register: code
  failed_when: code.stdout_lines != ['cart-00001=one', 'cart-00003=three', 'cart-00004=next']
  changed_when: false

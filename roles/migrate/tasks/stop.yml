# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Make the failed step the result
  ansible.builtin.set_fact:
    migrate_result: "{{ _migrate_failed }}"

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml

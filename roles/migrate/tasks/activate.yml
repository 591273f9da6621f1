# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: activate

- name: Switch the source off, and the target on
  ansible.builtin.include_tasks: hand_over.yml
  vars:
    _migrate_from: source
    _migrate_to: target
  when: not _migrate_prepared.source_is_down

- name: Switch the target on, whatever the source does
  ansible.builtin.include_tasks: switch.yml
  vars:
    _migrate_side: target
    _migrate_wanted: active
  when: _migrate_prepared.source_is_down

- name: Close with the target
  ansible.builtin.set_fact:
    migrate_result: "{{ _migrate_switched }}"

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml

- name: Look whether the source is down after all
  when: _migrate_prepared.source_is_down and _migrate_source | length > 0
  block:
    - name: Ask it
      ansible.builtin.import_tasks: switch.yml
      vars:
        _migrate_side: source
        _migrate_wanted: active
        _migrate_previews: true
        _migrate_may_fail: true

    - name: Say what it still does
      ansible.builtin.debug:
        msg: >-
          {{ _migrate_active | map(attribute='name') | join(', ') }} is still active at the source, which answers.
          Run this playbook without migrate_source_is_down to switch that off.
      vars:
        _migrate_active: "{{ _migrate_switched.objects | default([]) | selectattr('was', 'eq', 'active') | list }}"
      when: _migrate_active | length > 0

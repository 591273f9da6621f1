# SPDX-License-Identifier: GPL-3.0-or-later
---
# Both clusters are checked before either is switched.
- name: Check the cluster that takes over
  ansible.builtin.import_tasks: switch.yml
  vars:
    _migrate_side: "{{ _migrate_to }}"
    _migrate_wanted: active
    _migrate_previews: true

- name: Keep what it has
  ansible.builtin.set_fact:
    _migrate_taking: "{{ _migrate_switched.objects }}"
    # Dormant CronJobs wake with their namespace, so the other cluster's must be switched off.
    _migrate_their_kinds: "{{ _migrate_switched.objects | map(attribute='kind') | intersect(['CronJob']) }}"

- name: Check the cluster that hands over
  ansible.builtin.import_tasks: switch.yml
  vars:
    _migrate_side: "{{ _migrate_from }}"
    _migrate_wanted: dormant
    _migrate_more_kinds: "{{ _migrate_their_kinds }}"
    _migrate_previews: true
    _migrate_may_fail: true

- name: Compare the two
  knops.knative._hand_over:
    giver: "{{ _migrate_from }}"
    giving: "{{ _migrate_switched }}"
    taking: "{{ _migrate_taking }}"
  register: _migrate_compared

- name: Switch
  when: _migrate_compared.goes_on
  block:
    - name: Switch off
      ansible.builtin.import_tasks: switch.yml
      vars:
        _migrate_side: "{{ _migrate_from }}"
        _migrate_wanted: dormant
        _migrate_more_kinds: "{{ _migrate_their_kinds }}"

    - name: Note the minute
      ansible.builtin.set_fact:
        _migrate_off_at: "{{ now(utc=true, fmt='%H:%M') if _migrate_switched.changed else '' }}"

    - name: Switch on
      ansible.builtin.import_tasks: switch.yml
      vars:
        _migrate_side: "{{ _migrate_to }}"
        _migrate_wanted: active

    - name: Say if a minute began in between
      ansible.builtin.debug:
        msg: "The switch began at {{ _migrate_off_at }} UTC and lasted into the next minute, so a tick may be missing."
      when: not ansible_check_mode and _migrate_off_at not in ['', now(utc=true, fmt='%H:%M')]

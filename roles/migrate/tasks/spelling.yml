# SPDX-License-Identifier: GPL-3.0-or-later
---
# Ansible ignores a variable that nobody reads, and a misspelt context would mean the current one.
- name: Refuse misspelt variables
  ansible.builtin.fail:
    msg: "{{ _migrate_misspelt | join(' ') }} Nothing was done."
  when: _migrate_misspelt | length > 0

---
minor_changes:
  - migrate role - ``migrate_prune_kinds`` names kinds that may be deleted although something outside the cluster may go with them.
bugfixes:
  - >-
    migrate role - a run that deletes now stops at a selection that it does not understand, such as a value that Ansible
    cut at a space, ``migrate-names`` or ``migrate_only``. Such a slip used to widen the deletion.

---
minor_changes:
  - AWX - the surveys ask for a report, and whether to release holds. Backup, restore and verify can be set up with the built-in Kubernetes credential.
  - >-
    AWX - the nightly backup is off until it has answers, and now goes to the folder ``knative-nightly``. Name that folder
    when you restore it, or keep the old one with ``migrate_file`` in ``knative_awx_nightly_answers``.
bugfixes:
  - AWX - running ``awx/configure.yml`` again updates the project, and reports a change only if there is one.
  - kn_export - a backup of nothing now fails, and is not written. It used to succeed with a warning.

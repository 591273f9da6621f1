---
release_summary: |
  This release moves live requests and schedules to another cluster and back, rehearses a recovery, and names every object
  that stays behind. Playbooks and backups of releases 1.0 and 1.1 keep working. Before you upgrade, note these four things:

  - **Some deletions now need** ``prune_kinds``. ``prune`` and ``state=absent`` keep an object that may take outside state
    with it, until you name its kind there. That goes for Kafka's objects, for Brokers, Channels and flows that are not in
    memory, for volume claims, for a StatefulSet that deletes its claims, and for an object with a finalizer.
  - **Sealed backups of releases 1.0 and 1.1 may hold a Secret's value in clear**, where a deploy tool had copied it into an
    annotation. Look for those, also in git's history, and rotate them.
  - Apply the roles in ``rbac/`` again. With the old ones, a prune keeps more, and the target has no note of its last match.
  - The first import after the upgrade reports a change, since it notes where each object came from. No pod restarts. Delete
    by hand what release 1.0 restored and the source has dropped since.
minor_changes:
  - An error that stops a Service or a run ends with its code, which ``docs/errors.md`` explains.
  - With more than four namespaces, a source is read with one list for each kind, where the rights allow that.
  - The manual has one page for each job. ``ansible-doc`` and ``make reference`` describe the options and variables.

major_changes:
  - >-
    ``cutover.yml`` moves live requests to another cluster by steps, and then the event sources and CronJobs.
    ``rollback.yml`` moves them back, and ``activate.yml`` lets a standby take over. They use the new modules
    ``kn_shift`` and ``kn_activate``, and the roles in ``rbac/cutover.yaml``.
minor_changes:
  - kn_import - with ``dormant``, event sources, CronJobs and DomainMappings arrive switched off. Without it, a warning
    names each one that acts in both clusters.
  - kn_info - says which public host names change.

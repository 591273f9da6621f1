---
major_changes:
  - The playbook ``drill`` restores a backup into scratch namespaces, times that, and removes the copy. AWX gets a template and a schedule for it.
minor_changes:
  - Every playbook takes ``migrate_metrics``, for a Pushgateway or the textfile collector. ``alerts/`` has rules for Prometheus.
  - kn_export, kn_convert - ``format=manifests`` writes plain objects with a ``kustomization.yaml``, for Argo CD or Flux.
  - >-
    kn_export - a hidden file ``.NAME.matched`` beside a backup says when it last matched its source. If you commit
    backups yourself, add ``.*.matched`` to ``.gitignore``.
  - kn_import - a Lease at the target notes when it last matched its source, and ``kn_verify`` and ``kn_activate`` return that.
  - checks - they may have a ``body`` and the header ``Authorization``, and go by a port-forward where the rights allow it.
  - kn_import - a namespace that is being deleted is named at once, and waited for up to ``wait_timeout``.
  - Reports have durations, and name the repository and commit of a backup in git. A wrong path there lists the backups.
  - A missing right names the role that has it.

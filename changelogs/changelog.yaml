---
ancestor: null
releases:
  1.0.0:
    changes:
      major_changes:
        - The playbooks ``migrate``, ``backup``, ``restore`` and ``verify``, and the role ``migrate`` behind them.
        - '``kn_export`` backs up Services with their Revisions, traffic and image digests, as one file or as a
          tree for git. It can take along what they use, and seals Secrets with age.'
        - '``kn_import`` restores a backup, another tool''s export or a live cluster. It can change namespaces,
          names, registries and domains on the way, and previews its work with ``--check --diff``.'
        - '``kn_verify`` compares a cluster with a backup or with another cluster.'
        - '``kn_validate`` and ``kn_convert`` work on files, with no cluster.'
        - Live progress, and reports in JSON, Markdown and HTML.
        - The action group ``knops.knative.knative``, for ``module_defaults``.
        - Credential types, job templates, a schedule, a workflow and an execution environment for AWX.
        - molecule scenarios that run on any two clusters.
      release_summary: |
        The first release. It needs ansible-core 2.16, Python 3.10 and the ``kubernetes`` client 35, or newer.

        Versions follow semantic versioning. Every release restores the backups of all earlier ones.
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - '``kubectl apply``, server-side apply and Helm act at the target as they do at the source.'
        - An export of an emptied namespace, or onto a full disk, leaves the backup as it was. ``kn_convert`` never
          unseals a Secret. Two git backups at once both arrive.
        - Patches and long Secret values no longer reach the output.
        - A new entry in ``config-defaults``, on either side, makes no stray Revision.
        - A deploy that Knative has yet to pass on to the Configuration is not taken for the Revision before it.
        - Of two imports at once, the one that read its source later wins. Importing back and forth with ``rename``
          settles.
        - 'What would fail halfway is refused before the first write: leftovers of a Velero restore, too long a
          tag, and annotations near the size limit. Quotas on objects and policies on names no longer refuse a re-sync.'
        - A template that never served gets no traffic. Velero's bucket folders, deploy steps as documents, old
          labels and annotations, and more of Cloud Run's settings are read. A broken object that is not selected
          only warns.
        - A missing pull secret, or an unrelated API that is down, only warns. A Revision marked ``no-gc`` is backed
          up.
        - OIDC logins save their new refresh token and verify the provider's certificate. Prompts of credential
          plugins are shown. SOCKS5 proxies, ``as-uid`` and ``as-user-extra`` work.
      major_changes:
        - 'A Secret that was changed at the target is kept. Set ``on_target_changed: overwrite`` for the old behaviour.'
        - A Service that only the source's ``config-domain`` kept private gets the cluster-local label at the target.
        - A failed re-sync deletes the Revisions that it created, and puts ConfigMaps and Secrets back.
        - '``kn_verify`` fails when nothing is selected or when it would compare a cluster with itself. It reports
          what an import made and the source no longer has. ``matches`` is false where anything failed.'
        - '``objects`` in a result includes new namespaces.'
        - A Revision without traffic starts no pod, where the target allows an initial scale of zero.
        - '``kn_validate`` refuses images that cannot be parsed, port 8008, and autoscaling annotations on the Service
          itself.'
        - Credentials from a kubeconfig are not sent to an ``http://`` server. ``tokenFile`` wins over ``token``,
          a client certificate over ``exec``, and ``proxy-url`` over ``NO_PROXY``, all as with kubectl.
      minor_changes:
        - '``assess.yml`` and ``kn_info`` say what there is, what blocks, what is manual and in which order to go.
          ``kn_diff`` compares two backups.'
        - '``checks`` and ``ingress`` send requests to each Revision before traffic moves to it.'
        - '``plan_id`` and ``expect_plan`` bind a run to the preview that was approved.'
        - '``origin``, ``on_target_changed``, ``prune``, ``max_prune``, ``state: absent`` and ``on_conflict: replace``
          keep a standby in step.'
        - '``release_holds`` ends the hold that a killed import has left.'
        - '``images`` checks or copies images with ``skopeo``, with ``insecure_registries`` and ``overwrite_tags``.'
        - Eventing moves whole, with ``K_SINK`` in restored Revisions. ``include_kinds`` takes any other namespaced
          kind, and a warning names what stays behind. Helm's release records and namespace annotations move too.
        - '``with_dependencies``, ``rewrite_references``, ``restart_pods`` and ``traffic: latest``.'
        - '``names`` and ``exclude`` take ``NAMESPACE/NAME``, and ``include`` also filters files.'
        - '``migrate_hosts`` runs for each host of an inventory, and ``migrate_git_at`` reads a backup as it was
          at a given time. Git commits say what changed.'
        - An import starts no more pods than the target has room for, and a wait names the pod's own reason.
        - A module that runs on the controller starts from the installed collection, which saves seconds in every
          task.
        - The playbooks print a plain table. Reports name their source, target, time, options and plan.
        - AWX gets an assessment, an approval that binds and a standby sync. molecule gets scenarios for a standby
          and for many targets.
      release_summary: |
        Playbooks and backups of 1.0.0 keep working. The backup format is still ``knops.knative/v1``, with more fields.
        The major changes below are the results that differ from 1.0.0.

        To upgrade, install ``requirements.txt`` again, since it gained PySocks. Then, for each target that 1.0.0
        restored, **run the import once more, from the source cluster or from a new backup.** It adds the origin label
        and the field managers that the team's next deploy and ``prune`` need. It reports each object as ``updated``,
        and restarts no pod.

        The roles of 1.0.0 still work. Those in ``rbac/`` have gained rights that give better errors and a cleaner undo.
    release_date: '2026-12-26'

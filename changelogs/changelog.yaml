---
ancestor: null
releases:
  1.0.0:
    changes:
      major_changes:
        - Credential types, job templates, a schedule, a workflow and an execution
          environment for AWX.
        - Live progress, and reports in JSON, Markdown and HTML.
        - The action group ``knops.knative.knative``, for ``module_defaults``.
        - The playbooks ``migrate``, ``backup``, ``restore`` and ``verify``, and the
          role ``migrate`` behind them.
        - '``kn_export`` backs up Services with their Revisions, traffic and image
          digests, as one file or as a tree for git. It can take along what they use,
          and seals Secrets with age.'
        - '``kn_import`` restores a backup, another tool''s export or a live cluster.
          It can change namespaces, names, registries and domains on the way, and
          previews its work with ``--check --diff``.'
        - '``kn_validate`` and ``kn_convert`` work on files, with no cluster.'
        - '``kn_verify`` compares a cluster with a backup or with another cluster.'
        - molecule scenarios that run on any two clusters.
      release_summary: 'The first release. It needs ansible-core 2.16, Python 3.10
        and the ``kubernetes`` client 35, or newer.


        Versions follow semantic versioning. Every release restores the backups of
        all earlier ones.

        '
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A deploy that Knative has yet to pass on to the Configuration is not taken
          for the Revision before it.
        - A missing pull secret, or an unrelated API that is down, only warns. A Revision
          marked ``no-gc`` is backed up.
        - A new entry in ``config-defaults``, on either side, makes no stray Revision.
        - A template that never served gets no traffic. Velero's bucket folders, deploy
          steps as documents, old labels and annotations, and more of Cloud Run's
          settings are read. A broken object that is not selected only warns.
        - An export of an emptied namespace, or onto a full disk, leaves the backup
          as it was. ``kn_convert`` never unseals a Secret. Two git backups at once
          both arrive.
        - OIDC logins save their new refresh token and verify the provider's certificate.
          Prompts of credential plugins are shown. SOCKS5 proxies, ``as-uid`` and
          ``as-user-extra`` work.
        - Of two imports at once, the one that read its source later wins. Importing
          back and forth with ``rename`` settles.
        - Patches and long Secret values no longer reach the output.
        - 'What would fail halfway is refused before the first write: leftovers of
          a Velero restore, too long a tag, and annotations near the size limit. Quotas
          on objects and policies on names no longer refuse a re-sync.'
        - '``kubectl apply``, server-side apply and Helm act at the target as they
          do at the source.'
      major_changes:
        - A Revision without traffic starts no pod, where the target allows an initial
          scale of zero.
        - 'A Secret that was changed at the target is kept. Set ``on_target_changed:
          overwrite`` for the old behaviour.'
        - A Service that only the source's ``config-domain`` kept private gets the
          cluster-local label at the target.
        - A failed re-sync deletes the Revisions that it created, and puts ConfigMaps
          and Secrets back.
        - Credentials from a kubeconfig are not sent to an ``http://`` server. ``tokenFile``
          wins over ``token``, a client certificate over ``exec``, and ``proxy-url``
          over ``NO_PROXY``, all as with kubectl.
        - '``kn_validate`` refuses images that cannot be parsed, port 8008, and autoscaling
          annotations on the Service itself.'
        - '``kn_verify`` fails when nothing is selected or when it would compare a
          cluster with itself. It reports what an import made and the source no longer
          has. ``matches`` is false where anything failed.'
        - '``objects`` in a result includes new namespaces.'
      minor_changes:
        - A module that runs on the controller starts from the installed collection,
          which saves seconds in every task.
        - AWX gets an assessment, an approval that binds and a standby sync. molecule
          gets scenarios for a standby and for many targets.
        - An import starts no more pods than the target has room for, and a wait names
          the pod's own reason.
        - Eventing moves whole, with ``K_SINK`` in restored Revisions. ``include_kinds``
          takes any other namespaced kind, and a warning names what stays behind.
          Helm's release records and namespace annotations move too.
        - The playbooks print a plain table. Reports name their source, target, time,
          options and plan.
        - '``assess.yml`` and ``kn_info`` say what there is, what blocks, what is
          manual and in which order to go. ``kn_diff`` compares two backups.'
        - '``checks`` and ``ingress`` send requests to each Revision before traffic
          moves to it.'
        - '``images`` checks or copies images with ``skopeo``, with ``insecure_registries``
          and ``overwrite_tags``.'
        - '``migrate_hosts`` runs for each host of an inventory, and ``migrate_git_at``
          reads a backup as it was at a given time. Git commits say what changed.'
        - '``names`` and ``exclude`` take ``NAMESPACE/NAME``, and ``include`` also
          filters files.'
        - '``origin``, ``on_target_changed``, ``prune``, ``max_prune``, ``state: absent``
          and ``on_conflict: replace`` keep a standby in step.'
        - '``plan_id`` and ``expect_plan`` bind a run to the preview that was approved.'
        - '``release_holds`` ends the hold that a killed import has left.'
        - '``with_dependencies``, ``rewrite_references``, ``restart_pods`` and ``traffic:
          latest``.'
      release_summary: 'Playbooks and backups of 1.0.0 keep working. The backup format
        is still ``knops.knative/v1``, with more fields.

        The major changes below are the results that differ from 1.0.0.


        To upgrade, install ``requirements.txt`` again, since it gained PySocks. Then,
        for each target that 1.0.0

        restored, **run the import once more, from the source cluster or from a new
        backup.** It adds the origin label

        and the field managers that the team''s next deploy and ``prune`` need. It
        reports each object as ``updated``,

        and restarts no pod.


        The roles of 1.0.0 still work. Those in ``rbac/`` have gained rights that
        give better errors and a cleaner undo.

        '
    release_date: '2026-12-26'
  1.2.0:
    changes:
      bugfixes:
        - A module that cannot start from the installed collection is now packed by
          Ansible as usual, instead of failing.
        - AWX - running ``awx/configure.yml`` again updates the project, and reports
          a change only if there is one.
        - The filters no longer use ``AnsibleFilterError`` where ansible-core has
          its successor.
        - kn_export - An export that could not read something that the backup holds
          now fails, and keeps that backup.
        - kn_export - a backup of nothing now fails, and is not written. It used to
          succeed with a warning.
        - kn_export, kn_convert - A run that is killed while it writes a tree leaves
          the old backup or the new one, and no mix.
        - kn_import - A quantity such as 2e9 in a quota's refusal is read rightly,
          and a pod that no node can run holds no other Service back.
        - kn_import - A tag that a registry hides from one login is no longer taken
          for missing, and so is not overwritten.
        - kn_import - An index whose images are missing no longer passes as present,
          and a partial mirror is named before any copy.
        - kn_import - Only the pull secrets that the kubelet would use are tried.
        - kn_import - Quotas on the number of Services, Deployments and Revisions
          are checked before the first write.
        - kn_import - The denials of skopeo 1.11 and newer are recognised, and a pull
          secret's login needs no base64 padding.
        - kn_import - ``on_conflict=replace`` no longer publishes a Service that was
          made cluster-local at the target.
        - kn_import - ``prune`` and ``state=absent`` no longer delete what may take
          a Kafka topic, offsets or other outside state with it. Name such a kind
          in the new option ``prune_kinds`` to have it deleted.
        - kn_import - ``release_holds`` honours ``all_namespaces`` and ``NAMESPACE/NAME``.
        - kn_import - a deletion honours the keep marks of Helm, Argo CD and Flux,
          and spares what any object may refer to. It also spares what a kind that
          cannot be listed could use, so apply the role ``knops-prune`` again, which
          can now list Ingresses.
        - kn_import - a new Service is held back if a Service that it calls cannot
          be restored.
        - kn_import - a restart of pods that a killed run still owed is made by the
          next run.
        - kn_import - a run that deletes refuses an empty selection, and an ``exclude``
          that is no name or pattern.
        - kn_import - the warnings about Kafka say that a KafkaChannel delivers in
          both clusters, and name a shared external topic.
        - kn_import - what was added to the source's ``default`` ServiceAccount, such
          as a cloud identity, now arrives.
        - kn_import, kn_convert - The manifests in Helm's records follow all maps,
          so a rollback keeps the new names and images.
        - kn_import, kn_export - Argo CD is also recognised by the field manager argocd-application-controller.
        - kn_import, kn_verify - both see the same edits at the target, among them
          ``kubectl scale`` and changed labels. A Deployment under a SinkBinding and
          a rotated pull secret no longer differ for good.
        - migrate role - Backups in git work with an inherited GIT_DIR, and with the
          setting clone.defaultRemoteName.
        - migrate role - a run that deletes now stops at a selection that it does
          not understand, such as a value that Ansible cut at a space, ``migrate-names``
          or ``migrate_only``. Such a slip used to widen the deletion.
      major_changes:
        - The playbook ``drill`` restores a backup into scratch namespaces, times
          that, and removes the copy. AWX gets a template and a schedule for it.
        - '``cutover.yml`` moves live requests to another cluster by steps, and then
          the event sources and CronJobs. ``rollback.yml`` moves them back, and ``activate.yml``
          lets a standby take over. They use the new modules ``kn_shift`` and ``kn_activate``,
          and the roles in ``rbac/cutover.yaml``.'
      minor_changes:
        - A failed playbook quotes the role's file only where a filter or a lookup refuses
          a variable, and its table does not repeat a reason that a warning has given.
        - A missing right names the role that has it.
        - AWX - the nightly backup is off until it has answers, and now goes to the
          folder ``knative-nightly``. Name that folder when you restore it, or keep
          the old one with ``migrate_file`` in ``knative_awx_nightly_answers``.
        - AWX - the surveys ask for a report, and whether to release holds. Backup,
          restore and verify can be set up with the built-in Kubernetes credential.
        - An error that stops a Service or a run ends with its code, which ``docs/errors.md``
          explains.
        - Every playbook takes ``migrate_metrics``, for a Pushgateway or the textfile
          collector. ``alerts/`` has rules for Prometheus.
        - Reports have durations, and name the repository and commit of a backup in
          git. A wrong path there lists the backups.
        - The manual has one page for each job. ``ansible-doc`` and ``make reference``
          describe the options and variables.
        - With more than four namespaces, a source is read with one list for each
          kind, where the rights allow that.
        - checks - they may have a ``body`` and the header ``Authorization``, and
          go by a port-forward where the rights allow it.
        - kn_export - a hidden file ``.NAME.matched`` beside a backup says when it
          last matched its source. If you commit backups yourself, add ``.*.matched``
          to ``.gitignore``.
        - kn_export, kn_convert - ``format=manifests`` writes plain objects with a
          ``kustomization.yaml``, for Argo CD or Flux.
        - kn_export, kn_import, kn_info - every object in a selected namespace that
          is neither copied nor made by a controller is named, whatever its kind,
          and a backup remembers those. So is what the target lacks of ClusterRoles
          and classes.
        - kn_import - A warning names each Service whose code goes back because the
          backup is older than what the target last got.
        - kn_import - a Lease at the target notes when it last matched its source,
          and ``kn_verify`` and ``kn_activate`` return that.
        - kn_import - a namespace that is being deleted is named at once, and waited
          for up to ``wait_timeout``.
        - kn_import - an import notes where each object came from, so that one source
          never prunes another's. The first run after the upgrade writes that annotation
          on what it restored earlier, and reports a change. No pod restarts.
        - kn_import - references are followed by Kubernetes' conventions in any kind,
          and the maps follow Ingresses and ExternalNames.
        - kn_import - the plan and its ID include pod restarts, and what is deleted
          along with its owner.
        - kn_import - with ``dormant``, event sources, CronJobs and DomainMappings
          arrive switched off. Without it, a warning names each one that acts in both
          clusters.
        - kn_import - each entry of ``objects`` has its API ``group``, so tables and
          reports tell a core Service from a Knative one.
        - kn_info - each finding has a ``code``.
        - kn_info - says which public host names change.
        - migrate role - ``migrate_prune_kinds`` names kinds that may be deleted although
          something outside the cluster may go with them.
      release_summary: "This release moves live requests and schedules to another\
        \ cluster and back, rehearses a recovery, and names every object\nthat stays\
        \ behind. Playbooks and backups of releases 1.0 and 1.1 keep working. Before\
        \ you upgrade, note these four things:\n\n- **Some deletions now need** ``prune_kinds``.\
        \ ``prune`` and ``state=absent`` keep an object that may take outside state\n\
        \  with it, until you name its kind there. That goes for Kafka's objects,\
        \ for Brokers, Channels and flows that are not in\n  memory, for volume claims,\
        \ for a StatefulSet that deletes its claims, and for an object with a finalizer.\n\
        - **Sealed backups of releases 1.0 and 1.1 may hold a Secret's value in clear**,\
        \ where a deploy tool had copied it into an\n  annotation. Look for those,\
        \ also in git's history, and rotate them.\n- Apply the roles in ``rbac/``\
        \ again. With the old ones, a prune keeps more, and the target has no note\
        \ of its last match.\n- The first import after the upgrade reports a change,\
        \ since it notes where each object came from. No pod restarts. Delete\n  by\
        \ hand what release 1.0 restored and the source has dropped since.\n"
      security_fixes:
        - The temporary files and git clones of a killed run, which may hold plain
          Secrets, are removed by the next run.
        - kn_export, kn_convert - A Secret's annotations are now sealed with its data,
          and their values are hidden in diffs. Sealed backups of releases 1.0.0 and
          1.1.0 still open, but hold a Secret's value in clear where a deploy tool
          had copied it into an annotation. Look for such annotations, also in git's
          history, and rotate those Secrets.
    fragments:
      - ansible.yml
      - awx.yml
      - backups.yml
      - cutover.yml
      - fail-closed.yml
      - outside-programs.yml
      - recovery.yml
      - release.yml
      - slips.yml
    modules:
      - description: Switch the event sources and CronJobs around Knative Services
          on or off
        name: kn_activate
        namespace: ''
      - description: Have another cluster answer a share of the requests to Knative
          Services
        name: kn_shift
        namespace: ''
    release_date: '2026-12-29'

---
security_fixes:
  - >-
    kn_export, kn_convert - A Secret's annotations are now sealed with its data, and their values are hidden in diffs.
    Sealed backups of releases 1.0.0 and 1.1.0 still open, but hold a Secret's value in clear where a deploy tool had
    copied it into an annotation. Look for such annotations, also in git's history, and rotate those Secrets.
  - The temporary files and git clones of a killed run, which may hold plain Secrets, are removed by the next run.
minor_changes:
  - kn_import - A warning names each Service whose code goes back because the backup is older than what the target last got.
bugfixes:
  - kn_export - An export that could not read something that the backup holds now fails, and keeps that backup.
  - kn_export, kn_convert - A run that is killed while it writes a tree leaves the old backup or the new one, and no mix.

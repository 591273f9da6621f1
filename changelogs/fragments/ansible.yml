---
bugfixes:
  - A module that cannot start from the installed collection is now packed by Ansible as usual, instead of failing.
  - The filters no longer use ``AnsibleFilterError`` where ansible-core has its successor.

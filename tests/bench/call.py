"""python -m tests.bench.call MODULE JSON: run one module without Ansible's start-up, and print its seconds."""

import importlib
import json
import sys
import time

name, options = sys.argv[1], json.loads(sys.argv[2])

# Loaded before the clock starts: a fixed cost would flatter the ratio of a large fleet to a small one.
for module in ("kubernetes.config", "yaml", f"ansible_collections.knops.knative.plugins.modules.{name}"):
    importlib.import_module(module)
modules = importlib.import_module("tests.support.modules")

began = time.monotonic()
modules.succeed(name, **options)
print(time.monotonic() - began)

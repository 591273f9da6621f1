"""The benchmark. See docs/benchmark.md."""

import sys
from pathlib import Path

# Where pytest finds the collection too.
sys.path.insert(0, str(Path(__file__).parents[2] / "collections"))

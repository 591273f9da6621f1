"""The benchmark behind `make bench`. docs/benchmark.md gives the method."""

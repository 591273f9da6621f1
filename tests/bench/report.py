"""The benchmark's two Markdown tables: the runs, and the ratios between them."""

import sys
import time


def say(text):
    print(time.strftime("%H:%M:%S"), text, file=sys.stderr, flush=True)


class Report:
    def __init__(self):
        self.runs, self.facts, self.notes, self.faults = {}, [], [], []

    def add(self, title, run):
        say(f"  {run.seconds:.1f} s, {run.requests} requests")
        self.runs[title] = run
        return run

    def add_median(self, title, runs):
        """The run that took the middle time."""
        ordered = sorted(runs, key=lambda run: run.seconds)
        self.notes.append(f"{title}: the median of {', '.join(f'{run.seconds:.1f}' for run in ordered)} s.")
        return self.add(title, ordered[len(ordered) // 2])

    def ratio(self, ours, peer):
        """Of the medians of two (title, runs)."""
        self.fact(f"{ours[0]}, times {peer[0]}", self.add_median(*ours).seconds / self.add_median(*peer).seconds)

    def fact(self, title, value):
        self.facts.append([title, f"{round(value, 2):g}"])

    def expect(self, title, value, right):
        """A count that does not depend on the machine. Any other value fails the benchmark."""
        self.fact(title, value)
        if value != right:
            self.faults.append(f"WRONG: {title} is {value}, and should be {right}.")

    def compare(self):
        """Add the ratios for which both sides were measured."""
        ours = self.runs.get("migrate.yml")
        if not ours:
            return
        if peer := self.runs.get("kubernetes.core"):
            # It lists the whole fleet even for a sample, so only its loop is scaled.
            seconds = peer.reading + (peer.seconds - peer.reading) * ours.services / peer.services
            self.fact("migrate.yml, times as fast as kubernetes.core", seconds / ours.seconds)
        if peer := self.runs.get("kn loop"):
            share = peer.services / ours.services
            self.fact("migrate.yml, times as fast as the kn loop", peer.seconds / share / ours.seconds)
            for title in ("backup.yml", "kn_export without Ansible"):
                ratio = peer.reading / share / self.runs[title].seconds
                self.fact(f"{title}, times as fast as the kn loop's export", ratio)
        if peer := self.runs.get("kn, 16 at a time"):
            self.fact("migrate.yml, times as fast as 16 kn at a time", peer.seconds / ours.seconds)
        if floor := self.runs.get("the floor"):
            self.fact("import, times the floor", (ours.seconds - ours.reading) / floor.seconds)
        if any(
            self.runs[title].services < ours.services for title in self.runs.keys() & {"kubernetes.core", "kn loop"}
        ):
            self.notes.append("The serial peers were timed on a sample, and are compared per Service.")

    def __str__(self):
        runs = [
            [
                title,
                run.services,
                f"{run.seconds:.1f}",
                f"{1000 * run.seconds / run.services:.0f}",
                run.requests,
                run.writes,
                run.megabytes and round(run.megabytes),
                run.ready,
                run.right,
                run.pods,
            ]
            for title, run in self.runs.items()
        ]
        head = ["method", "Services", "s", "ms each", "requests", "writes", "peak MB", "Ready", "right", "pods"]
        tables = [_table(head, runs), _table(["measure", "found"], self.facts)]
        return "\n\n".join([*tables, *self.notes, *self.faults])


def _table(head, rows):
    cells = [["" if cell is None else str(cell) for cell in row] for row in [head, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)

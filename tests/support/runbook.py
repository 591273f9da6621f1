# SPDX-License-Identifier: GPL-3.0-or-later
"""Follow a runbook: its files and commands come from its page, with the test's names in place of the examples."""

import re
import textwrap

from tests.playbooks.running import ROOT, run

BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^##+ (.+)$", re.MULTILINE)


class Runbook:
    def __init__(self, page, folder, words, env):
        self.folder, self.words, self.env = folder, words, env
        _title, *parts = HEADING.split(text := (ROOT / "docs" / page).read_text())
        self.commands = {heading: _blocks(body, "sh") for heading, body in zip(parts[::2], parts[1::2], strict=True)}
        self.files = dict(block.removeprefix("# ").split("\n", 1) for block in _blocks(text, "yaml"))
        self.followed = set()

    def follow(self, start, fails=False):
        """Run the commands under the heading that starts so, and return what they printed."""
        (heading,) = [heading for heading in self.commands if heading.startswith(start)]
        assert self.commands[heading], f"{heading} has no command"
        self.followed.add(heading)
        for name, text in self.files.items():
            (self.folder / name).write_text(self._filled(text))
        script = self._filled("".join(self.commands[heading]))
        return run(self.folder, "sh", "-ec", script, env=self.env, fails=fails)

    def assert_followed_whole(self):
        assert {heading for heading, commands in self.commands.items() if commands} == self.followed

    def _filled(self, text):
        words = "|".join(map(re.escape, sorted(self.words, key=len, reverse=True)))
        return re.sub(rf"(?<![\w-])({words})(?![\w.-])", lambda found: str(self.words[found[0]]), text)


def _blocks(text, language):
    return [textwrap.dedent(body) for kind, body in BLOCK.findall(text) if kind == language]

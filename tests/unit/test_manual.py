# SPDX-License-Identifier: GPL-3.0-or-later
"""Whatever sends a reader to a page of the manual names one that is there."""

import re

from tests.support.playbook import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text())]

    def is_broken(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    assert links
    assert [f"{page.name}: {link}" for page, link in links if is_broken(page, link)] == []


def test_messages_and_comments_name_pages_that_exist():
    folders = ("alerts", "awx", "extensions", "plugins", "rbac", "roles", "tests")
    files = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".yml", ".yaml")
    ]

    named = {page for path in files for page in re.findall(r"docs/[a-z-]+\.md", path.read_text())}

    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []

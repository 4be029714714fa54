"""Every link between the project's pages leads to a file, and to a heading if it names one."""

import re
import unittest

from support.program import ROOT

FOLDERS = ("bench", "docs", "fuzz", "man", "tests")
PAGES = [*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


class Links(unittest.TestCase):
    def test_every_link_resolves(self):
        links = [(page, link) for page in PAGES
                 for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text())]
        self.assertGreater(len(links), 100)
        broken = [f"{page}: {link}" for page, link in links if not resolves(page, link)]
        self.assertEqual(broken, [])

    def test_a_missing_file_or_heading_is_found(self):
        for link in ("docs/nothing.md", "docs/report.md#nothing", "#nothing"):
            self.assertFalse(resolves(ROOT / "README.md", link), link)

"""The manual names the options that the command has, and its links lead somewhere."""

import re
import unittest
from pathlib import Path

from support import Case

ROOT = Path(__file__).resolve().parents[2]
PAGES = {name: name for name in ("deconvolve", "spectrum", "mixture", "network")}
PAGES["predict"] = "network"


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def options(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Case):
    def offered(self, subcommand):
        return options(self.call(subcommand, "--help")[0])

    def test_the_man_page_has_exactly_the_options(self):
        parts = read("src/cpgd.1").replace("\\-", "-").split("\n.SH ")
        sections = dict(part.split("\n", 1) for part in parts[1:])
        for name in PAGES:
            text = sections["OPTIONS FOR EVERY SUBCOMMAND"] + sections[name.upper()]
            self.assertEqual(options(text), self.offered(name), name)

    def test_the_pages_have_all_options(self):
        for name, page in PAGES.items():
            named = options(read("docs/command.md") + read(f"docs/{page}.md"))
            self.assertEqual(self.offered(name) - named, set(), name)

    def test_links_lead_somewhere(self):
        for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


unittest.main()

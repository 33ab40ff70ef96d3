"""Prints each relative link in a tree's Markdown files that leads to no file or to no heading."""

import re
import sys
from pathlib import Path


def prose(page):
    """The page without its blocks of code, in which nothing is a link or a heading."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives to the headings. A repeated one gets a number."""
    found = set()
    for heading in re.findall(r"^#+ +(.*)", prose(page), re.M):
        anchor = base = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        number = 0
        while anchor in found:
            number += 1
            anchor = f"{base}-{number}"
        found.add(anchor)
    return found


def main(root):
    count = broken = 0
    for page in sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")]):
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
            if re.match(r"[a-z]+:", link):
                continue
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            count += 1
            if not target.exists() or (anchor and anchor not in anchors(target)):
                print(f"{page.relative_to(root)}: broken link: {link}")
                broken += 1
    print(f"{count} links checked")
    return broken > 0


sys.exit(main(Path(sys.argv[1])))

"""MkDocs hooks that give the site the repository's layout, so that a link works both there and in a checkout."""

import re
from pathlib import Path

from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"\]\((?!\w+:|#)([^)#]+)")
_SHOWN_AS_THEY_ARE = (".md", ".png")
_LANGUAGES = {".tf": "terraform", ".py": "python", ".yml": "yaml", ".rb": "ruby"}


def on_files(files, config):
    """The theme's files, the pages of the whole repository, and a page for each source file that one links to."""
    manual = {*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("modules/*/README.md")}
    targets = {target for page in manual for target in _targets(page)}
    pages = manual | {target for target in targets if target.suffix in _SHOWN_AS_THEY_ARE}
    site = Files([file for file in files if file.src_dir != config.docs_dir])
    for page in sorted(pages):
        # The reference's own index links to its pages, so they need no place in the navigation.
        in_reference = page.suffix == ".md" and "<!-- Generated from the declarations" in page.read_text()
        listed = page in manual and not in_reference
        inclusion = InclusionLevel.INCLUDED if listed else InclusionLevel.NOT_IN_NAV
        site.append(File(_name(page), str(ROOT), config.site_dir, config.use_directory_urls, inclusion=inclusion))
    for target in sorted(targets - pages):
        content = _listing(target)
        site.append(File.generated(config, f"{_name(target)}.md", content=content, inclusion=InclusionLevel.NOT_IN_NAV))
    return site


def on_page_markdown(markdown, page, **_):
    def to_listing(link):
        return link[0] if link[1].endswith(_SHOWN_AS_THEY_ARE) else f"{link[0].rstrip('/')}.md"

    return markdown if page.file.generated_by else _LINK.sub(to_listing, markdown)


def _name(path):
    return path.relative_to(ROOT).as_posix()


def _targets(page):
    """What a page links to. MkDocs itself reports a link to something that does not exist."""
    targets = ((page.parent / target).resolve() for target in _LINK.findall(page.read_text()))
    return [target for target in targets if target.exists()]


def _listing(target):
    """A page that shows a file, or the source files of a directory."""
    sources = [target] if target.is_file() else sorted(each for each in target.rglob("*") if _is_source(each, target))
    sections = (
        f"## {each.relative_to(target.parent)}\n\n````{_LANGUAGES.get(each.suffix, 'text')}\n{each.read_text()}````"
        for each in sources
    )
    return "\n\n".join([f"# {_name(target)}", *sections])


def _is_source(path, directory):
    hidden = any(part.startswith(".") for part in path.relative_to(directory).parts)
    return path.suffix in _LANGUAGES and not hidden

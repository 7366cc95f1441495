"""Documentation to score on: Debian's packages, and two sites built with today's most common generators."""

import gzip
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import DOWNLOADS, npm_install

FOLDER = DOWNLOADS / "web"
# For each package, where its pages are under /usr/share/doc.
DEBIAN_SETS = {
    "python3.11-doc": ["python3.11/html/*/*.html"],
    "postgresql-doc-15": ["postgresql-doc-15/html/*.html"],
    "git-doc": ["git-doc/*.html", "git-doc/*/*.html"],
    "rust-doc": ["rust-doc/html/std/*/*.html", "rust-doc/html/book/ch*.html", "rust-doc/html/reference/*.html"],
    "nodejs-doc": ["nodejs/api/*.html"],
    "mkdocs-doc": ["mkdocs/html/**/*.html"],
    "libcommons-lang3-java-doc": ["libcommons-lang3-java/api/org/**/*.html"],
}
_LARGEST_PAGE = 1_000_000
_REDIRECT_STUB = 1_000
_NODE_GUIDES = ("assert", "dns", "esm", "events", "modules", "os", "packages", "path", "readline", "url", "zlib")
_FEATURES = Path(__file__).parent / "features"
_DOCUSAURUS_CONFIG = """module.exports = {
  title: "Field manual", url: "https://docs.invalid", baseUrl: "/", onBrokenLinks: "ignore", onBrokenAnchors: "ignore",
  markdown: {format: "detect", hooks: {onBrokenMarkdownLinks: "ignore"}},
  presets: [["classic", {blog: false, docs: {routeBasePath: "/docs", editUrl: "https://forge.invalid/edit/"}}]],
  themeConfig: {
    announcementBar: {content: "A new major version of this manual is out today"},
    navbar: {title: "Field manual", items: [{href: "https://forge.invalid", label: "Source code and issues"}]},
    footer: {copyright: "Copyright the makers of this field manual"},
  },
};"""
_MATERIAL_CONFIG = """site_name: Field manual
copyright: Copyright the makers of this field manual
theme: {name: material, font: false, features: [navigation.footer, navigation.tabs, navigation.top, content.code.copy]}
markdown_extensions:
  [admonition, tables, def_list, footnotes, pymdownx.details, pymdownx.superfences, {toc: {permalink: true}},
   {pymdownx.highlight: {pygments_lang_class: true}}, {pymdownx.tabbed: {alternate_style: true}}]
"""


@dataclass(frozen=True)
class Corpus:
    name: str
    pages: list[Path]
    content_xpath: str | None = None


def debian_docs(package):
    """The package's /usr/share/doc, unpacked and not installed."""
    folder = FOLDER / package
    if not folder.exists():
        (download := FOLDER / f"{package}.part").mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=download, check=True)
        subprocess.run(["dpkg", "-x", next(download.glob("*.deb")), download], check=True)
        download.rename(folder)
    return folder / "usr/share/doc"


def debian_sample(package, size, seed=0):
    pages = sorted(
        page
        for pattern in DEBIAN_SETS[package]
        for page in debian_docs(package).glob(pattern)
        if page.is_file() and _REDIRECT_STUB < page.stat().st_size < _LARGEST_PAGE
    )
    return Corpus(package, random.Random(seed).sample(pages, min(size, len(pages))))


def docusaurus():
    site = FOLDER / "docusaurus"
    if not (site / "build" / "sitemap.xml").exists():
        packages = ("@docusaurus/core@3.10.2", "@docusaurus/preset-classic@3.10.2", "react@19", "react-dom@19")
        modules = npm_install(*packages)
        _write_sources(site, "docusaurus.mdx")
        (site / "node_modules").symlink_to(modules)
        (site / "package.json").write_text("{}", encoding="utf-8")
        (site / "docusaurus.config.js").write_text(_DOCUSAURUS_CONFIG, encoding="utf-8")
        build = [modules / ".bin/docusaurus", "build", "--no-minify"]
        subprocess.run(build, cwd=site, check=True, capture_output=True, env=os.environ | {"NO_UPDATE_NOTIFIER": "1"})
    pages = sorted(site.glob("build/docs/*/index.html"))
    return Corpus("Docusaurus", pages, "//div[contains(@class, 'theme-doc-markdown')]")


def mkdocs_material():
    site = FOLDER / "material"
    if not (site / "site" / "sitemap.xml").exists():
        _write_sources(site, "material.md")
        (site / "mkdocs.yml").write_text(_MATERIAL_CONFIG, encoding="utf-8")
        uv = os.environ.get("UV", "uv")
        tool = [uv, "tool", "run", "--python", sys.executable, "--with", "mkdocs-material==9.8.3", "mkdocs==1.6.1"]
        subprocess.run([*tool, "build", "--quiet"], cwd=site, check=True, capture_output=True)
    return Corpus("MkDocs Material", sorted(site.glob("site/*/index.html")), "//article")


def _write_sources(site, features):
    """Node's manual as real Markdown, and a page with the generator's own tabs, admonitions and line numbers."""
    shutil.rmtree(site, ignore_errors=True)
    (site / "docs").mkdir(parents=True)
    shutil.copy(_FEATURES / features, site / "docs")
    for guide in _NODE_GUIDES:
        packed = debian_docs("nodejs-doc") / f"nodejs/api/{guide}.md.gz"
        (site / "docs" / f"{guide}.md").write_bytes(gzip.decompress(packed.read_bytes()))

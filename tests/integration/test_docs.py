"""The manual's links lead somewhere, and its command lines are ones that Lidwatch takes."""

import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from lidwatch.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[2].resolve()
README = ROOT / "README.md"
FOLDERS = "docs", "models", "benchmarks", "packaging"
PAGES = [README, ROOT / "CHANGELOG.md"]
PAGES += [page for folder in FOLDERS for page in sorted(ROOT.glob(f"{folder}/*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)

every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def command_lines(text):
    """Each one's words after `lidwatch`, and whether it is whole: a sentence may give a part."""
    text = text.replace("\\\n", "")
    for line in re.findall(r"(?:^ *|&& )lidwatch (.+)", text, re.MULTILINE):
        yield shlex.split(line, comments=True), True
    for line in re.findall(r"`lidwatch\s([^`]+)`", text):
        yield shlex.split(line), False


def parse(words, whole):
    command, words = main, words if words[0] in COMMANDS else ["open", *words]
    while isinstance(command, click.Group) and (words or whole):
        _, command, words = command.resolve_command(click.Context(command), words or [""])
    try:
        if words or whole:
            with CliRunner().isolation(input="y\n"):  # Some options ask as they are parsed.
                context = command.make_context("lidwatch", words)
            if context.args:  # `open` lets these through, to refuse them as it runs.
                context.fail(f"Unexpected: {context.args}")
    except click.MissingParameter:
        if whole:
            raise


@every_page
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.is_file()
        assert not anchor or anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


def test_the_readme_lists_every_page_and_nothing_is_orphaned():
    assert set(ROOT.glob("docs/*.md")) <= {target for target, _ in links(README)}
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {*PAGES[1:], *ROOT.glob("docs/images/*")} <= linked


@every_page
def test_command_lines_parse(page):
    for words, whole in command_lines(page.read_text("utf-8")):
        parse(words, whole)


@pytest.mark.parametrize(
    "text",
    [
        "    lidwatch export drive.mp4 --clip share",
        "    lidwatch analyse drive.mp4",
        "pip install . && lidwatch train forest drives",
        "lidwatch import drive.mp4  # with no file",
        "Run `lidwatch export\nREVIEW --status sure`.",
    ],
)
def test_a_wrong_command_line_is_noticed(text):
    [(words, whole)] = command_lines(text)
    with pytest.raises(click.UsageError):
        parse(words, whole)


@every_page
def test_the_source_that_a_page_names_exists(page):
    named = r"(?<![\w/])(?:api|benchmarks|cli|core|docs|gui|packaging|tests)/[\w./-]*[\w/]"
    paths = re.findall(named, page.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []

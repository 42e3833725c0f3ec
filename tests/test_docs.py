"""The examples in the README and docs run, in order, on toy files. Those that need more are only parsed."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
import typer.main

from canmt.cli.main import build_app
from tests import toy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.S | re.M)
# Downloads, a server that waits for raters, or a long run.
NEEDS_MORE = re.compile(
    r"comet|bleurt|bertscore|t5|fairseq|wmt14|align|canmt-plus(?!:light)|rate (serve|import)|reproduce|"
    r"flickr|exported|runs/published"
)
CATALOGUE = 'msgid "the dog sees boats."\nmsgstr ""\n'
XLIFF = (
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en"><body>'
    '<trans-unit id="1"><source>the dog</source></trans-unit></body></file></xliff>'
)
MEMORY = (
    '<tmx><body><tu><tuv xml:lang="en"><seg>the dog</seg></tuv>'
    '<tuv xml:lang="de"><seg>der Hund</seg></tuv></tu></body></tmx>'
)


@pytest.fixture
def frame(tmp_path, monkeypatch, toy_model):
    """Fills a working folder, and returns a table of ratings."""
    monkeypatch.chdir(tmp_path)
    toy.write_files(tmp_path)
    shutil.copytree(toy_model, "runs/en-de")
    for name in ("test.mt", "a.mt", "b.mt"):
        shutil.copy("test.de", name)
    for name, text in (("de.po", CATALOGUE), ("manual.xlf", XLIFF), ("memory.tmx", MEMORY)):
        Path(name).write_text(text, encoding="utf-8")
    sources, references = zip(*toy.TRAIN[:40], strict=True)
    kept = [1 + number % 5 for number in range(40)]
    translations = [" ".join(text.split()[:words]) for text, words in zip(references, kept, strict=True)]
    ratings = pl.DataFrame({"source": sources, "translation": translations, "reference": references})
    ratings.with_columns(mean=pl.Series(kept), guess=pl.arange(40) / 40).write_csv(
        "ratings.tsv", separator="\t"
    )
    return ratings.with_columns(adequacy=pl.Series(kept))


def parse(arguments):
    command = typer.main.get_command(build_app(arguments))
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("canmt", arguments)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, frame, cli, canmt_program, public_data):
    waits_for_raters = False
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            compiled = compile(code, page.name, "exec")
            if not NEEDS_MORE.search(code):
                exec(compiled, {"frame": frame})
            continue
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["echo"]:
                subprocess.run(line.replace("| canmt", f"| {canmt_program}"), shell=True, check=True)
            elif "canmt" in words:
                arguments = words[words.index("canmt") + 1 : words.index(">") if ">" in words else None]
                parse(arguments)
                waits_for_raters |= "serve" in words
                if words[0] == "canmt" and not waits_for_raters and not NEEDS_MORE.search(shlex.join(words)):
                    if arguments[0] == "train":
                        shutil.rmtree(arguments[arguments.index("--out") + 1], ignore_errors=True)
                        arguments += ["--max-steps", "2"]
                    result = cli(*arguments)
                    assert result.returncode == 0, f"{line}\n{result.stderr}"
                    if ">" in words:
                        Path(words[-1]).write_text(result.stdout, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles]

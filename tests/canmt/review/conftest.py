from xml.sax.saxutils import escape

import pytest


@pytest.fixture
def review(cli, toy_model, tmp_path):
    """Reviews `content` as a file of that name with the toy model; returns the result, with its `out`."""

    def run(name, content, *options, out=None):
        path, out = tmp_path / name, tmp_path / (out or f"new-{name}")
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(content)
        result = cli("review", path, "--out", out, "--model", toy_model, *options)
        assert path.read_bytes() == content
        result.out = out
        return result

    return run


@pytest.fixture
def tmx(tmp_path):
    """Writes a memory from (source, target) or (source, target, more XML); `raw` text may hold tags."""

    def write(units, raw=False, languages=("en-US", "de-DE"), prolog=""):
        def unit(source, target, more=""):
            texts = (source, target) if raw else map(escape, (source, target))
            versions = (
                f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>'
                for tag, text in zip(languages, texts, strict=True)
            )
            return f"<tu>{more}{''.join(versions)}</tu>"

        path = tmp_path / "memory.tmx"
        body = "\n".join(unit(*each) for each in units)
        path.write_text(f'{prolog}<tmx version="1.4"><header/><body>{body}</body></tmx>', encoding="utf-8")
        return path

    return write

import pytest

from react_engine.tools.builtin import read_file


@pytest.fixture
def read(tmp_path):
    root = tmp_path / ".home/root"
    for name in ("a.txt", "sub/b.txt", ".env", ".git/config", "../outside.txt", "../root2/c.txt"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("\ufeffopen" if name.endswith(("a.txt", "b.txt")) else "secret", encoding="utf-8")
    links = {"out": "../outside.txt", "up": "..", "env": ".env", "same": "a.txt", "loop": "loop"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (root / "image").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (root / "long").write_text("a" * 1500 + "end")
    return read_file(root)


@pytest.mark.parametrize("path", ["a.txt", "'./sub/b.txt'", "sub/../a.txt", "same"])
def test_reads(read, path):
    assert read(path) == "open"


@pytest.mark.parametrize(
    "path",
    ["../outside.txt", "../root2/c.txt", "out", "up/outside.txt", ".env", "env", ".git/config", "loop/../out", ".."],
)
def test_nothing_hidden_or_outside_is_read(read, path, tmp_path):
    for spelling in (path, str(tmp_path / ".home/root" / path)):
        with pytest.raises(ValueError, match="hidden or outside"):
            read(spelling)


def test_lists_only_what_it_would_read(read):
    assert read(".") == "Files: a.txt, image, long, same, sub/b.txt"
    with pytest.raises(LookupError, match=r"no file 'b\.txt'.*sub/b\.txt"):
        read("b.txt")


def test_long_files_come_in_parts_and_binary_ones_not_at_all(read):
    assert read("long", 2) == "(part 2 of 2)\nend"
    with pytest.raises(ValueError, match=r"^image is not text"):
        read("image")

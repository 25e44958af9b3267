"""The official filesystem and git servers. `source .ci/mcp_servers.sh` installs them."""

import os
import subprocess

import pytest

from react_engine.adapters.mcp import mcp_tools
from react_engine.tools import Toolbox


def program(name):
    pytest.importorskip("mcp")
    return os.environ.get(f"REACT_ENGINE_TEST_MCP_{name}") or pytest.skip("source .ci/mcp_servers.sh first")


def test_the_filesystem_server(tmp_path):
    (tmp_path / "note.md").write_text("# Note\nThe shed is green.")
    (tmp_path / "long.txt").write_text("word " * 500_000)
    (tmp_path / "photo.png").write_bytes(bytes(2_000_000))
    with mcp_tools([program("FILESYSTEM"), tmp_path], allow="read-only") as tools:
        box = Toolbox(tools)
        assert box.call("read_text_file", "note.md").text == "# Note\nThe shed is green."
        assert len(box.call("read_text_file", "long.txt").text) == 2_500_000
        assert box.call("read_media_file", "photo.png").text == "[image/png]"
        assert box.call("list_directory", ".").text.count("note.md") == 1
        assert box.call("read_text_file", "absent.md").kind == "error"
        change = {"path": "new.txt", "content": "Zoë"}
        assert box.call("write_file", change).kind == "unapproved"
        assert Toolbox(tools, approve=lambda *_: True).call("write_file", change).kind == "ok"
    assert (tmp_path / "new.txt").read_text("utf-8") == "Zoë"


def test_the_git_server(tmp_path):
    command = [program("GIT")]
    git = ["git", "-C", tmp_path, "-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Paint the shed"]):
        subprocess.run([*git, *words], check=True)
    only = ["git_log", "git_show", "git_commit"]
    with mcp_tools(command, "read-only", only=only, fixed={"repo_path": tmp_path, "end_timestamp": None}) as tools:
        box = Toolbox(tools)
        assert sorted(box) == sorted(only)
        assert list(box["git_log"].parameters["properties"]) == ["max_count", "start_timestamp"]
        assert box.call("git_log", None).text.count("Paint the shed") == 1
        assert "Ada" in box.call("git_show", "HEAD").text
        assert box.call("git_show", "no-such-branch").kind == "error"
        assert box.call("git_commit", "More").kind == "unapproved"

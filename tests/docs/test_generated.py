import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("page", "needs"), [("api", "react_engine"), ("commands", "xllamacpp")])
def test_a_generated_page_is_up_to_date(page, needs):
    pytest.importorskip(needs)
    fresh = runpy.run_path(str(ROOT / "docs" / "generate.py"))[f"{page}_page"]()
    assert (ROOT / "docs" / f"{page}.md").read_text("utf-8") == fresh, "run python docs/generate.py"


def test_the_site_builds_with_no_broken_link(tmp_path):
    pytest.importorskip("mkdocs")
    built = subprocess.run([sys.executable, "-m", "mkdocs", "build", "-d", tmp_path], cwd=ROOT, capture_output=True)
    assert built.returncode == 0, built.stderr.decode()
    assert (tmp_path / "tutorial" / "index.html").is_file()

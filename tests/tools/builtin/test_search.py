import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from react_engine.tools import Toolbox
from react_engine.tools.builtin import documents

PAGES = {
    "Mill": "The mill grinds rye. " + "Its wheel turns all day. " * 200 + "It was built in 1821 by Dr. Ödön Vale.",
    "Bridge": "The bridge crosses the river by the mill. It was built in 1904.",
    "茶叶": "龙井是一种绿茶。它产于杭州西湖。",
    "咖啡": "咖啡豆产于云南。",
}


@pytest.fixture
def box(tmp_path):
    lines = [json.dumps({"Title": title, "Text": text}) for title, text in PAGES.items()]
    (tmp_path / "pages.jsonl").write_text("\ufeff" + "\r\n\r\n".join(lines), encoding="utf-8")
    return Toolbox(documents(tmp_path / "pages.jsonl"))


def test_a_title_gives_the_pages_opening_and_other_titles(box):
    text = box.call("search", "mill").text
    assert text.startswith("Mill: The mill grinds rye.") and text.endswith("\nOther pages: Bridge")
    assert len(text) < 600


def test_keywords_find_a_sentence_deep_in_a_page(box):
    text = box.call("search", "Who is odon vale?").text
    assert text.startswith("Mill:") and "… It was built in 1821 by Dr. Ödön Vale." in text


@pytest.mark.parametrize("query", ["龙井产于哪里？", "西湖", "茶"])
def test_chinese(box, query):
    assert box.call("search", query).text.startswith("茶叶: 龙井是一种绿茶。 它产于杭州西湖。")


def test_lookup_reads_the_page_that_this_caller_found_last(box):
    box.call("search", "Bridge")
    with ThreadPoolExecutor(1) as other:
        other.submit(box.call, "search", "Mill").result()
        assert "1821" in other.submit(box.call, "lookup", "built").result().text
    assert box.call("lookup", "built").text == "Bridge: It was built in 1904."
    assert box.call("lookup", "grinding").text == "Mill: The mill grinds rye."


@pytest.mark.parametrize("query", ['"rye', "rye AND NOT", "title:rye*", "NEAR(rye", "rye\0 ^", "rye " * 9999, "rye ✅"])
def test_a_query_stays_text(box, query):
    assert box.call("search", query).text.startswith("Mill:")


@pytest.mark.parametrize("name", ["search", "lookup"])
@pytest.mark.parametrize("query", ["zeppelin", "?!", "✅"])
def test_nothing_found(box, name, query):
    assert box.call(name, query).error == "LookupError"


def test_a_folder_without_its_hidden_and_outside_files(tmp_path):
    (tmp_path / "docs/sub").mkdir(parents=True)
    (tmp_path / "docs/sub/leave.MD").write_text("# Leave policy\nStaff get 25 days.\n")
    for name in ("docs/.private.txt", "outside.txt"):
        (tmp_path / name).write_text("Staff secret.")
    (tmp_path / "docs/link.txt").symlink_to("../outside.txt")
    assert documents(tmp_path / "docs")[0]("staff") == "Leave policy: Staff get 25 days."


@pytest.mark.parametrize(("content", "message"), [("", "no text"), ("\n{", "line 2: not JSON"), ("{}", "line 1: exp")])
def test_bad_files(tmp_path, content, message):
    (tmp_path / "p.jsonl").write_text(content)
    with pytest.raises(ValueError, match=message):
        documents(tmp_path / "p.jsonl")


def test_notes_in_other_encodings(tmp_path):
    for name, encoding in (("café", "cp1252"), ("crèche", "utf-16")):
        (tmp_path / f"{encoding}.txt").write_text(f"The {name} opens at nine.", encoding=encoding)
    search, _ = documents(tmp_path)
    assert [search("cafe"), search("creche")] == [
        "cp1252: The café opens at nine.",
        "utf-16: The crèche opens at nine.",
    ]

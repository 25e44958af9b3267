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
    assert documents(tmp_path / "docs")[0]("staff") == "Leave policy (sub/leave.MD): Staff get 25 days."


@pytest.mark.parametrize(("content", "message"), [("", "no text"), ("\n{", "line 2: not JSON"), ("{}", "line 1: exp")])
def test_bad_files(tmp_path, content, message):
    (tmp_path / "p.jsonl").write_text(content)
    with pytest.raises(ValueError, match=message):
        documents(tmp_path / "p.jsonl")


@pytest.mark.parametrize(
    ("opening", "label"),
    [
        ('---\ntitle: "Bins: when"\ntags: [draft]\n---\n', "Bins: when (a.md)"),
        ("---\r\ntags:\r\n  - draft\r\ntitle: >\r\n  Bin\r\n  day\r\n---\r\n# Bin day\r\n", "Bin day (a.md)"),
        ("+++\ntitle = 'Bins'\ndraft = true\n+++\n", "Bins (a.md)"),
        ("---\ndraft: true\n---\n\n# Bins\n", "Bins (a.md)"),
        ("---\n---\n", "a.md"),
    ],
)
def test_front_matter_gives_the_title_and_stays_out_of_passages(tmp_path, opening, label):
    (tmp_path / "a.md").write_bytes(f"{opening}Glass goes on Friday.".encode())
    search, lookup = documents(tmp_path)
    assert search("glass") == f"{label}: Glass goes on Friday."
    with pytest.raises(LookupError):
        lookup("draft")


def test_text_between_two_rules_is_no_front_matter(tmp_path):
    (tmp_path / "a.md").write_text("---\nGlass goes on Friday.\n\n---\nPaper too.")
    assert "Friday" in documents(tmp_path)[0]("glass")


def test_a_whole_question_finds_its_subject_and_not_its_small_words(tmp_path):
    notes = {"diary": "How much should I do, and when can we rest? What is my aim?", "iPhone": "# Mobile\nPIN: 4417"}
    for name, text in notes.items():
        (tmp_path / f"{name}.md").write_text(text)
    search, _ = documents(tmp_path)
    assert search("What is my code when I unlock the iphone?") == "Mobile (iPhone.md): PIN: 4417"
    with pytest.raises(LookupError):
        search("How much should my passport cost?")


def test_notes_in_other_encodings(tmp_path):
    for name, encoding in (("café", "cp1252"), ("crèche", "utf-16")):
        (tmp_path / f"{encoding}.txt").write_text(f"The {name} opens at nine.", encoding=encoding)
    search, _ = documents(tmp_path)
    assert [search("cafe"), search("creche")] == [
        "cp1252.txt: The café opens at nine.",
        "utf-16.txt: The crèche opens at nine.",
    ]

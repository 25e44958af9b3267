import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from react_engine.tools.builtin import reminders


def test_add_list_and_complete_across_restarts(tmp_path):
    add, _, _ = reminders(tmp_path / "r.db")
    add("enjoy the sun")
    add("pay rent", due="2999-01-02")
    add("renew the pass on 5 March 2001 at 5:30pm")
    _, listed, complete = reminders(tmp_path / "r.db")
    assert listed().splitlines() == [
        "3: renew the pass (overdue since Monday 2001-03-05 17:30)",
        "2: pay rent (due Wednesday 2999-01-02)",
        "1: enjoy the sun (no due time)",
    ]
    with pytest.raises(LookupError, match="several reminders match"):
        complete("the")
    assert [complete(which) for which in ("Rent", "#1")] == [
        "Completed reminder 2: pay rent",
        "Completed reminder 1: enjoy the sun",
    ]
    with pytest.raises(LookupError, match=r"no open reminder matches\.\n3: renew"):
        complete("2")
    assert (add.side_effects, listed.side_effects, complete.side_effects) == (True, False, True)


@pytest.mark.parametrize("when", ["at 00:00", "on January 1", "in 5 minutes", "tomorrow at 9am", "by next Friday"])
def test_a_due_time_is_the_next_to_come(tmp_path, when):
    assert reminders(tmp_path / "r.db")[0](f"stretch {when}").startswith("Added reminder 1: stretch (due ")


def test_a_bad_due_time_saves_nothing(tmp_path):
    add, listed, _ = reminders(tmp_path / "r.db")
    for arguments in (("stretch", "soonish"), ("stretch on 01/02/2031",)):
        with pytest.raises(ValueError, match="write it"):
            add(*arguments)
    assert listed() == "There are no open reminders."


def test_newer_and_foreign_files_are_refused(tmp_path):
    reminders(tmp_path / "newer.db")
    for name, sql in (("newer.db", "PRAGMA user_version = 2"), ("foreign.db", "CREATE TABLE other (x)")):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(sql)
    (tmp_path / "notes.txt").write_text("my own notes, which must survive")
    for name, message in (("newer.db", "newer"), ("foreign.db", "something else"), ("notes.txt", "not a database")):
        with pytest.raises(ValueError, match=message):
            reminders(tmp_path / name)
    assert (tmp_path / "notes.txt").read_text() == "my own notes, which must survive"


@pytest.mark.parametrize(
    "text",
    [
        "take the pills every Monday",
        "take the pills every other day at 9am",
        "stretch daily at 7:30",
        "swim on Mondays at 6pm",
        "swim on Monday, Thursday",
        "move the meeting to Friday",
        "keep the receipt until March 5",
        "call tomorrow about the rent at 9am",
    ],
)
def test_a_time_that_is_not_one_due_time_stays_in_the_text(tmp_path, text):
    assert reminders(tmp_path / "r.db")[0](text) == f"Added reminder 1: {text} (no due time)"


def test_a_file_of_the_first_release_opens_whole(tmp_path):
    path = shutil.copy(Path(__file__).parents[2] / "released/reminders.db", tmp_path)
    add, listed, _ = reminders(path)
    assert listed().splitlines() == [
        "2: renew Zoë’s pass (overdue since Monday 2001-03-05 17:30)",
        "1: pay rent (due Wednesday 2999-01-02)",
        "3: 买茶叶 (no due time)",
    ]
    assert add("stretch").startswith("Added reminder 5:")  # Number 4 is there too, completed.


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_reminders(tmp_path):
    reminders(tmp_path / "r.db")
    assert (tmp_path / "r.db").stat().st_mode & 0o077 == 0


def test_a_full_disk_names_the_file_and_loses_nothing(tmp_path, monkeypatch):
    add, listed, _ = reminders(tmp_path / "r.db")
    connect = sqlite3.connect

    def connect_with_no_room(path):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 2")
        return database

    monkeypatch.setattr(sqlite3, "connect", connect_with_no_room)
    with pytest.raises(ValueError, match=r"r\.db can't hold reminders: database or disk is full"):
        for number in range(99):
            add(f"{number}{'x' * 290}")
    assert len(listed().splitlines()) == number > 0


def test_a_file_of_one_byte_is_not_written_over(tmp_path):
    (tmp_path / "note").write_text("7")
    with pytest.raises(ValueError, match="not a database"):
        reminders(tmp_path / "note")
    assert (tmp_path / "note").read_text() == "7"

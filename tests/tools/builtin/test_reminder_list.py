import sqlite3
from contextlib import closing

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

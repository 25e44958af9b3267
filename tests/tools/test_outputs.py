import datetime
import enum
import pickle
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import pytest
from pydantic import BaseModel, Field, field_validator

from react_engine.tools import ArgumentError, OutputType, Problem


class Mood(enum.Enum):
    GOOD = "good"
    BAD = "bad"


class Line(BaseModel):
    item: str
    count: int = Field(ge=1)


class Invoice(BaseModel):
    due: datetime.date
    lines: list[Line]

    @field_validator("lines")
    @classmethod
    def has_lines(cls, lines):
        if not lines:
            raise ValueError("an invoice needs a line")
        return lines


class Person(TypedDict):
    name: str
    age: int


@dataclass
class Team:
    lead: Person
    teams: list["Team"] = field(default_factory=list)


ANN = {"name": "Ann", "age": 30}


@pytest.mark.parametrize(
    ("spec", "text", "expected"),
    [
        (int, " 1,200 ", 1200),
        (int, '"7"', 7),
        (int, "7.0", 7),
        (float, "2", 2.0),
        (bool, "Yes.", True),
        (Mood, "Good", Mood.GOOD),
        (Literal["a", "b"], "`b`", "b"),
        (str, "1.50", "1.50"),
        (str, '"quoted"', "quoted"),
        (str, '["a"] is a list.', '["a"] is a list.'),
        (str | None, "1.50", "1.50"),
        (str | None, "null", None),
        (list[int], "1, 2", [1, 2]),
        (list[str], "['a', 'b',]", ["a", "b"]),
        (list[str], "[]", []),
        (dict[str, int], "{}", {}),
        (Person, '```json\n{"name": "Ann", "age": "30"}\n```', ANN),
        (Person, "Here she is: {name: 'Ann', age: 30}\nAnything else?", ANN),
        (list[Person], '{"name": "Ann", "age": 30}', [ANN]),
        (Team, f'{{"lead": {ANN}, "teams": [{{"lead": {ANN}}}]}}', Team(ANN, [Team(ANN)])),
        ({"properties": {"action": {"type": "integer"}}}, '{"action": "1"}', {"action": 1}),
        (
            Invoice,
            '{"due": "2031-03-05", "lines": [{"item": "tea", "count": "2"}]}',
            Invoice(due=datetime.date(2031, 3, 5), lines=[Line(item="tea", count=2)]),
        ),
    ],
)
def test_an_answer_is_read_as_its_type(spec, text, expected):
    output = pickle.loads(pickle.dumps(OutputType(spec)))
    assert repr(output.read(text)) == repr(expected)


@pytest.mark.parametrize(
    ("spec", "text", "problem"),
    [
        (int, "about 7", ("wrong_type", "")),
        (int, "7.5", ("wrong_type", "")),
        (float, "NaN", ("wrong_type", "")),
        (Mood, "fine", ("not_in_enum", "")),
        (list[str], "I don't know.", ("wrong_type", "")),
        (list[str], '["a", "b', ("wrong_type", "")),
        (list[int], "It is in note [1]", ("wrong_type", "")),
        (list[int], "[1]\n[2]", ("wrong_type", "")),
        (Person, f"{ANN}\n{ANN}", ("wrong_type", "")),
        (Person, '{"name": "Ann"}', ("missing", "age")),
        (Person, '{"name": "Ann", "age": 30, "job": 1}', ("unexpected", "job")),
        ({"properties": {}}, "Hello", ("wrong_type", "")),
        (datetime.datetime, "2031", ("constraint", "")),
        (Invoice, '{"due": "soon", "lines": [{"item": "tea", "count": 1}]}', ("constraint", "due")),
        (Invoice, '{"due": "2031-03-05", "lines": [{"item": "tea", "count": 0}]}', ("constraint", "lines[0].count")),
    ],
)
def test_a_wrong_shape_is_a_problem(spec, text, problem):
    with pytest.raises(ArgumentError) as caught:
        OutputType(spec).read(text)
    assert [(each.code, each.parameter) for each in caught.value.problems] == [problem]


def test_a_validator_s_message_is_kept():
    with pytest.raises(ArgumentError) as caught:
        OutputType(Invoice).read('{"due": "2031-03-05", "lines": []}')
    assert caught.value.problems == (Problem("constraint", "lines", "rule: an invoice needs a line"),)


def test_only_recursive_references_stay_in_the_schema():
    assert "$" not in str(OutputType(Invoice).schema) and "title" not in str(OutputType(Invoice).schema)
    assert list(OutputType(Team).schema["$defs"]) == ["Team"]
    assert OutputType(Team).schema["$defs"]["Team"]["properties"]["lead"] == OutputType(Person).schema


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("int", "not the str"),
        (Line(item="tea", count=1), "not the Line"),
        (pickle.Pickler, "can't write it as JSON"),
        ({"name": "string"}, "must be a JSON Schema"),
        ({"type": "str"}, "#/type"),
    ],
)
def test_what_is_no_type_is_refused(spec, message):
    with pytest.raises(ValueError, match=message):
        OutputType(spec)

import pytest

from react_engine.tools.csv_rows import Row, read_csv


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_csv(tmp_path / "t.csv", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'name,size\n"Fern, tall",2\nMoss,3\n',
        "\ufeffname;size\r\nFern, tall;2\r\n\r\nMoss;3\r\n;\r\n",
        "name\tsize\rFern, tall\t2\rMoss\t3",
        'Plants of 2031\n\nname , size,\n"Fern, tall", 2,\n  \nMoss, 3,\n',
        'Plants,\nname,size\n"Fern, tall",2\nMoss,3\n',
        'Exported,2031-03-05\n\nname,size\n"Fern, tall",2\nMoss,3\n',
        "sep=|\nname|size\nFern, tall|2\nMoss|3\n",
        '```csv\nname,size\n"Fern, tall",2\nMoss,3\n```\n',
    ],
)
def test_files_as_people_save_them(read, content):
    table = read(content)
    assert table.columns == ("name", "size")
    assert [row.cells for row in table.rows] == [("Fern, tall", "2"), ("Moss", "3")]


def test_rows_know_their_lines(read):
    assert read('a,b\n"x\ny",1\n\nz\n').rows == (Row(2, ("x\ny", "1")), Row(5, ("z", "")))


@pytest.mark.parametrize("header", [",a,b", "a,,b", "a,2030,2031"])
def test_an_odd_header_is_still_the_header(read, header):
    assert read(f"{header}\nx,1,2\ny,3,4\n").columns == tuple(header.split(","))


def test_an_expected_name_finds_the_header(read):
    table = read("By,me\nQuestion,Answer\nWhy?,So\n", header_has=["question"])
    assert (table.columns, table.rows) == (("Question", "Answer"), (Row(3, ("Why?", "So")),))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "is empty"),
        (b"a,b\n\xe9,1\n", "not UTF-8"),
        ("a,b\n1,2\n3,4,5\n", "line 3: 3 values"),
        ("a,b\nx,4,5\n", "line 2: 3 values"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3: .*quotes"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)

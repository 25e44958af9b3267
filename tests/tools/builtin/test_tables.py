import sys

import pytest

from react_engine.tools.builtin import query_table

PLANTS = "Name,Unit Cost,order,zip\nFern,7,1,01234\nMoss,10.5,2,00010\nIvy,n/a,3,99999\n"


@pytest.fixture
def table(tmp_path):
    def table(content=PLANTS, **options):
        (tmp_path / "My Plants.csv").write_text(content, encoding="utf-8")
        return query_table(tmp_path / "My Plants.csv", **options)

    return table


def test_the_description_names_the_table_and_columns(table):
    assert table().description == (
        "Run one SQL SELECT on the table my_plants, whose columns are: "
        "name (text, like 'Fern'), unit_cost (number), \"order\" (number), zip (text, like '01234')."
    )


@pytest.mark.parametrize(
    ("sql", "result"),
    [
        ("```sql\nSELECT AVG(unit_cost) FROM my_plants;\n```", "8.75"),
        ('SELECT "Unit Cost" / 2 FROM my_plants WHERE name = "fern"', "3.5"),
        ("SELECT name, zip FROM my_plants ORDER BY unit_cost DESC LIMIT 1", "name | zip\nMoss | 00010"),
        ("SELECT * FROM my_plants WHERE 0", "No rows."),
    ],
)
def test_queries(table, sql, result):
    assert table()(sql) == result


@pytest.mark.parametrize(
    "content",
    [
        'a,n\nx,"1,200.50"\ny,-0.5\n',
        "a;n\nx;1.200,50\ny;-0,5\n",
        "a,n\nx,$1200.50\ny,($0.50)\n",
        "a,n\nx,1200.5 kg\ny,−0.5 kg\n",
        "a,n\nx,1200.5\ny,-0.5\nTotal,1200\n",
    ],
)
def test_numbers_as_people_write_them(table, content):
    assert table(content)("SELECT SUM(n) FROM my_plants") == "1200"


def test_dates_sort_as_dates(table):
    assert table("a,day\nx,31/01/2030\ny,01/02/2030\n")("SELECT MAX(day) FROM my_plants") == "2030-02-01"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,n\nx,1\ny,about 2\nz,3\n", "'about 2' on line 3 is not a number"),
        ("a;n\nx;1,200\ny;3\n", "'1,200' on line 2 could be thousands or a decimal"),
        ("a,n\nx,01/02/2030\n", "day or month first"),
        ("a,n\nx,1 kg\ny,2 g\n", "not written like the other"),
    ],
)
def test_a_doubtful_column_can_be_shown_but_not_calculated_with(table, content, message):
    query = table(content)
    assert query("SELECT n FROM my_plants WHERE a = 'x'") in content
    for sql in ("SELECT MAX(n) FROM my_plants", "SELECT a FROM my_plants WHERE n > 1"):
        with pytest.raises(ValueError, match=message):
            query(sql)


def test_nothing_can_be_changed(table, tmp_path):
    query, other = table(), tmp_path / "other.db"
    writes = ["DELETE FROM my_plants", "DROP TABLE my_plants", "SELECT 1; DELETE FROM my_plants", "PRAGMA page_size"]
    for sql in (*writes, f"ATTACH '{other}' AS other", f"VACUUM INTO '{other}'"):
        with pytest.raises(ValueError):
            query(sql)
    assert query("SELECT COUNT(*) FROM my_plants") == "3" and not other.exists()


def test_a_mistaken_name_is_an_error_that_lists_the_right_ones(table):
    with pytest.raises(ValueError, match=r"no such column: cost; the table is my_plants\(name, unit_cost"):
        table()('SELECT SUM("cost") FROM my_plants')


def test_time_and_size_are_limited(table):
    query = table(time_limit=0.05)
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT {} FROM n"
    with pytest.raises(ValueError, match="took more than"):
        query(endless.format("COUNT(*)"))
    assert query(endless.format("x")).endswith("20\n(only the first 20 rows are shown)")
    if sys.version_info >= (3, 11):
        with pytest.raises(ValueError, match="too big"):
            query("SELECT zeroblob(5000000)")

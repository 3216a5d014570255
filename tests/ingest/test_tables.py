import csv
import gzip
import io
import json
from datetime import UTC, datetime
from itertools import accumulate

import openpyxl
import pandas as pd
import polars as pl
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from graphfnd.ingest import limits
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables import delimited as delimited_files
from graphfnd.ingest.tables.header import Shape, Wanted
from graphfnd.ingest.tables.table import open_table
from graphfnd.ingest.tables.times import Clock
from tests.helpers import assert_refused, engagements, load, picture, picture_of, stories, write

LONG = "1234567890123456789"
MAY_31 = int(datetime(2024, 5, 31, 14, 30, tzinfo=UTC).timestamp())
EXPECTED = {"007": ('He said "no", twice', "fake", MAY_31), LONG: ("两行\n文字", "real", None)}
CLEAN = (
    f'id,text,label,published_at\n007,"He said ""no"", twice",fake,2024-05-31T14:30:00Z\n{LONG},"两行\n文字",real,\n'
)
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def loaded(project):
    return {id: (story["text"], story["label"], story["published_at"]) for id, story in stories(project).items()}


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows[1:], schema=rows[0], orient="row").write_parquet(content)
    return content.getvalue()


SPELLINGS = {
    "clean.csv": CLEAN,
    "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons.csv": "sep=;\n" + delimited(ROWS, delimiter=";"),
    "tabs.tsv": delimited(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "titled.csv": delimited(
        [['Export of "May'], [], [" ID", "Text", "LABEL", "Published At", ""], ROWS[1], [""] * 4, ROWS[2]]
    ),
    "joined.csv": delimited([*ROWS[:2], ROWS[0], ROWS[2]]),
    "numbers.csv": CLEAN.replace("fake", "FAKE")
    .replace("real,", "Real,NA")
    .replace("2024-05-31T14:30:00Z", "31/05/2024 14:30"),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]).replace(
        f'"{LONG}"', LONG
    ),
    "list.json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], indent=1),
    "wrapped.json": json.dumps({"count": 2, "data": [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]}),
    "pandas.json": pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_json(),
    "lines.json": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "dump.zst": zstandard.compress(
        b"\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))).encode() for row in ROWS[1:])
    ),
    "book.xlsx": workbook([["A title"], ROWS[0], [*ROWS[1][:3], datetime(2024, 5, 31, 14, 30)], ROWS[2]]),
    "columns.parquet": parquet(ROWS),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(project, tmp_path, name):
    assert not project.ingest("table", write(tmp_path / name, SPELLINGS[name])).rejected
    assert loaded(project) == EXPECTED


def test_other_names_labels_and_encodings_can_be_given(project, cli, tmp_path):
    theirs = CLEAN.replace("id,text", "Nr,Body").replace("fake", "Pants on Fire").replace("real", "TRUE")
    options = ["--column", "id=Nr", "--column", "text=Body", "--label", "pants on fire=fake", "--label", "true=real"]
    path = write(tmp_path / "a.csv", theirs.encode("gb18030"))
    assert cli(project, "ingest", "table", path, *options, "--encoding", "gb18030").exit_code == 0
    assert loaded(project) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "phrases"),
    [
        ("a.csv", "id,text\n1,One\n5.52783E+17,Two\n", ["line 3", "rounded"]),
        ("a.csv", "id,text\n552783238415265000,One\n552783238415266000,Two\n", ["line 2", "rounded"]),
        ("a.xlsx", workbook([["id", "text"], [int(LONG), "One"]]), ["row 2", "rounded"]),
        ("a.parquet", parquet([["id", "text"], [float(LONG), "One"]]), ["row 1", "rounded"]),
        ("a.csv", "id,text,published_at\n1,One,01/02/2024\n", ["line 2", "--day-first"]),
        ("a.csv", "key,text\n1,One\n", ["no column called id", "--column id=NAME"]),
        ("a.csv", "id,body,label\n1,One,fake\n", ["--column text=NAME"]),
        ("a.csv", "id,text,Text\n1,One,Two\n", ["two columns"]),
        ("a.csv", 'id,text\n1,"One\n2,Two\n', ["line 2", "quote"]),
        ("a.csv", "id,text\n1,Café\n".encode("cp1252"), ["--encoding"]),
        ("a.csv", "id,text\n1,One\n".encode("utf-16"), ["--encoding"]),
        ("a.csv", "id,text,label\n1,One,true\n", ["line 2", "--label"]),
        ("a.csv", "id,text\n1," + "x" * (limits.MAX_FIELD_CHARACTERS + 1), ["line 2", "characters"]),
        ("a.csv", "", ["empty"]),
        ("a.csv", "id,text,label\n1,One,1\n2,Two,0\n", ["line 2", "--label 1=real"]),
        ("a.csv", "id,text,label\n1,One,maybe\n", ["line 2", "--label 'maybe=fake'"]),
        ("a.tsv", "71.json\tfake\tOne\n72.json\treal\tTwo\n", ["--no-header"]),
        ("a.csv", "news_id,user_id,title\n1,ann,One\n", ["--column id=news_id", "--engagements"]),
        ("a.csv", "news_id,user_id,at\n1,ann,0.0\n1,bo,45.0\n1,cy,1950\n", ["line 2", "--offsets"]),
        ("a.jsonl", '{"data": {"id": 1, "text": "One"}}', ["data.text", "--column text=NAME"]),
        ("a.jsonl", '{"id": 1, "text": {"body": "One"}}', ["--column text=text.body"]),
        ("a.json", '[{"id": 1, "text": "One"},\n', ["line 2", "not JSON"]),
        ("a.csv", "tweet_id,user_id,followers\n1,ann,5\n", ["--column news_id=NAME"]),
        ("a.csv", "article,user_id,created_at\n1,ann,2024-05-31\n", ["--column news_id=NAME"]),
        ("a.csv", "article,user_id,text\n1,ann,Really?\n", ["--column news_id=NAME"]),
        ("a.csv.zst", "id,text\n", ["damaged"]),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], ["damaged"]),
        ("a.xlsx", "id,text\n", ["xlsx"]),
        ("a.parquet", "id,text\n", ["Parquet"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(project, cli, tmp_path, name, content, phrases):
    assert_refused(cli(project, "ingest", "table", write(tmp_path / name, content)), name, *phrases)
    assert not stories(project)


def test_bad_rows_are_listed_by_line_and_the_rest_loads(project, tmp_path):
    rows = 'id,text,label,published_at\n1,"Two\nlines",,\n,No id,,\n'
    rows += "3,Odd,maybe,\n4,Late,real,someday\n5,Too,many,,fields\n6,Short\nand the rest, of its text\n"
    report = project.ingest("table", write(tmp_path / "a.csv", rows))
    assert sorted(place[-1] for place, _ in report.rejected) == ["4", "5", "6", "7", "9"]
    assert loaded(project).keys() == {"1", "3", "4", "6"} and loaded(project)["4"] == ("Late", "real", None)
    assert pl.read_csv(report.rejected_file).height == 5


def test_quotes_in_a_tab_separated_dump_are_plain_characters(project, tmp_path):
    project.ingest("table", write(tmp_path / "a.tsv", 'id\ttext\n1\t"No," she said\n2\tFine\n'))
    assert stories(project)["1"]["text"] == '"No," she said'


def test_an_unrelated_story_with_a_taken_id_is_kept_out_with_its_engagements(project):
    load(project, [{"id": "1", "text": "The harbour bridge is closed for repairs"}])
    other = (
        [{"id": "1", "text": "A singer has married in secret", "label": "fake"}],
        [{"news_id": "1", "user_id": "fan"}],
    )
    assert "--namespace" in load(project, *other).rejected[0].reason
    assert not engagements(project) and stories(project)["1"]["label"] is None
    edited = load(project, [{"id": "1", "text": "The harbour bridge is closed for urgent repairs", "label": "real"}])
    assert not edited.rejected and edited.corrections and stories(project)["1"]["label"] == "real"


def test_engagements_without_post_ids_merge_on_user_kind_and_time(project):
    share = {"news_id": "1", "user_id": "007", "kind": "Retweet"}
    load(project, engagements=[share, share, share | {"at": MAY_31}, share | {"kind": "comment"}])
    assert sorted((row["user"], row["kind"], row["at"] or 0) for row in engagements(project)) == [
        ("own:007", "reply", 0),
        ("own:007", "repost", 0),
        ("own:007", "repost", MAY_31),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-31 16:30",
        "2024-05-31T10:00:00.250-04:30",
        "2024/5/31 4:30 PM",
        "31.05.24 16:30",
        "2024年5月31日 16:30",
        "Fri May 31 14:30:00 +0000 2024",
        "Fri, 31 May 2024 14:30:00 GMT",
        "May 31, 2024 4:30pm",
        "20240531163000",
        "2024-05-31T14:30:00Z",
        "2024-05-31 16:30:00.5",
        "2024-05-31 11:30:00 BRT",
        "May 31, 2024 9:30 AM EST",
        "31/05/2024 16:30 (CEST)",
        str(MAY_31),
        f"{MAY_31}000",
        f"{MAY_31}.4",
    ],
)
def test_times_in_any_spelling(text):
    assert Clock("Europe/Berlin", day_first=True).read(pl.Series([text, None])).to_list() == [MAY_31, None]


@pytest.mark.parametrize(
    "text",
    [
        "2024-13-01",
        "31/02/2024",
        "soon",
        "14:30",
        "May 31 2024 14:30 IST",
        "-5",
        "0",
        "7200",
        "inf",
        "2024-05-31 14:30 CST",
    ],
)
def test_what_is_not_a_time_is_not_guessed(text):
    assert Clock(day_first=True).read(pl.Series([text])).to_list() == [None]


def test_spreadsheet_serial_days(project, tmp_path):
    project.ingest("table", write(tmp_path / "a.csv", "id,text,published_at\n1,One,45443.6041666667\n"))
    assert stories(project)["1"]["published_at"] == MAY_31


_CELLS = st.text(st.sampled_from("ab,;\t|\"' \n两"), max_size=8).map(lambda text: f"[{text}]")


@given(
    st.lists(st.tuples(_CELLS, _CELLS), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([3, 1000]),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, rows, separator, ending, block):
    path = write(tmp_path / "a.csv", delimited([("id", "text"), *rows], delimiter=separator, lineterminator=ending))
    lines = accumulate((1 + "".join(row).count("\n") for row in rows), initial=2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("graphfnd.ingest.tables.delimited._BLOCK_CHARACTERS", block)
        with open_table(path, Wanted([Shape(["id", "text"], [["id"]])]), Options(), pytest.fail) as table:
            assert [row for part in table.parts() for row in part.rows()] == [(next(lines), *row) for row in rows]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["a", "1", " ", ",", ",", '"', '""', "\n", "\n", "\r\n", "\r", "\ufeff"]), max_size=14))
def test_the_quick_reader_takes_only_what_the_csv_module_reads_alike(pieces):
    if pieces and (rows := delimited_files._regular(block := "".join(pieces), ",", 2)) is not None:
        by_module = list(csv.reader(io.StringIO(block, newline=""), strict=True))
        assert [[cell or "" for cell in row] for row in rows.rows()] == by_module


def test_a_domain_has_one_spelling(project):
    load(
        project,
        [
            {"id": str(number), "text": "Words", "domain": name}
            for number, name in enumerate(["Health", "health", "Health"])
        ],
    )
    load(project, [{"id": "later", "text": "Words", "domain": "ＨＥＡＬＴＨ"}])
    assert project.triage()["domains"] == ["Health"]


def test_a_header_with_no_rows_is_no_error(project, cli, tmp_path):
    paths = write(tmp_path / "a.csv", "id,text\n,\n"), "--engagements", write(tmp_path / "b.csv", "news_id,user_id\n")
    assert cli(project, "ingest", "table", *paths).exit_code == 0


def test_a_folder_may_hold_both_tables_with_pictures_and_notes(project, tmp_path):
    write(tmp_path / "export/news.csv", "id,text,image\n1,Words,images/a.jpg\n")
    write(tmp_path / "export/engagements.csv", "news_id,user_id\n1,ann\n")
    write(tmp_path / "export/README.txt", "Exported on a Monday.")
    picture(tmp_path / "export/images/a.jpg")
    assert not project.ingest("table", tmp_path / "export").rejected
    assert picture_of(project, "1") and len(engagements(project)) == 1

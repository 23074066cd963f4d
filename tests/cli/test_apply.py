import csv
import gzip
import io
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reticent as rt

ROWS = [
    ["id", "note", "p", "", "note"],
    ["007", "yes", "0.10", "a,b", 'say "hi"'],
    ["#1", "=1+1", "5e-1", "two\nlines", " é "],
    ["1e5", "<r>x</r>", "n/a", "", "T"],
    ["1.10", "2024-01-02", ".9", "http://example.org", "NULL"],
]
DECIDED = [
    [*row, word]
    for row, word in zip(ROWS, ["decision", "ok", "review", "review", "bad"], strict=True)
]


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False, header=False, lineterminator="\n")


@pytest.fixture
def apply(run):
    rt.Rule(low=0.3, high=0.7, classes=("ok", "bad")).save("rule.json")
    Path("new.csv").write_text(as_csv(ROWS), encoding="utf-8")
    return lambda *more, **options: run("apply", "rule.json", *more, "--score", "p", **options)


def test_every_cell_stays_as_typed(apply):
    printed = apply("new.csv").stdout
    assert list(csv.reader(io.StringIO(printed))) == DECIDED
    apply("new.csv", "-o", "out.csv.gz")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == printed


def test_a_workbook_holds_text_and_no_formula(apply):
    apply("new.csv", "-o", "out.XLSX")
    sheet = openpyxl.load_workbook("out.XLSX").active
    assert [[cell.value or "" for cell in row] for row in sheet] == DECIDED
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}


def test_plain_numbers_are_numbers_in_a_workbook(apply):
    apply("-", "-o", "out.xlsx", stdin="card,p\n4111111111111111,0.25\n12,1\n")
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert rows[1:] == [("4111111111111111", 0.25, "ok"), ("12", 1, "bad")]


def test_parquet_keeps_its_types(apply):
    frame = pd.DataFrame(
        {'a "b"': [1, 2], "p": [0.9, None], "day": pd.to_datetime(["2024", "2025"])}
    )
    frame.to_parquet("new.parquet")
    apply("new.parquet", "-o", "out.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet("out.parquet"), frame.assign(decision=["bad", "review"])
    )


def test_a_spreadsheets_own_form_is_kept(apply):
    apply("-", "-o", "out.csv", stdin="\ufeffTitle;\nid;p\n1;0,9\n;\n2;0,1\n".encode())
    assert Path("out.csv").read_bytes().decode() == "\ufeffid;p;decision\n1;0,9;bad\n2;0,1;ok\n"


def test_a_lone_column_keeps_its_missing_scores(apply):
    assert (
        apply("-", stdin='p\n0,9\n""\n\n0,1\n').stdout
        == 'p,decision\n"0,9",bad\n"",review\n"0,1",ok\n'
    )


def test_many_rows_stay_in_order_with_their_own_decisions(apply):
    ids = pd.Series(range(1_500_000))
    frame = pd.DataFrame({"id": ids, "p": ids % 7 / 7})
    frame.to_csv("many.csv", index=False, float_format="%.4f")
    apply("many.csv", "-o", "out.parquet")
    decided = pd.read_parquet("out.parquet")
    assert (decided["id"].astype(int) == ids).all()
    assert ((decided["decision"] == "review") == (ids % 7).isin([3, 4])).all()


def test_a_class_called_review_is_told_apart(apply):
    rt.Rule(low=0.3, high=0.7, classes=("ok", "Review")).save("rule.json")
    assert apply("-", stdin="p\n0.5\n0.9\n").stdout == "p,decision\n0.5,review\n0.9,class Review\n"


def test_a_total_is_kept_but_not_decided(apply):
    result = apply("-", stdin="id,p\na,0.25\nb,0.5\nTotal,0.75\n")
    assert result.stdout.endswith("b,0.5,review\nTotal,0.75,\n")
    assert "The total in row 3" in result.stderr
    assert apply("-", stdin="id,p\na,0.25\nb,0.5\nTotal SA,0.75\n").stdout.endswith("0.75,bad\n")


def test_a_title_that_is_the_columns_name_is_not_the_header(apply):
    assert apply("-", stdin="P\nid,p\np,0.9\n").stdout == "id,p,decision\np,0.9,bad\n"


@pytest.mark.parametrize("title", ["", "Report", 'Report, "draft', '"two\nlines"'])
@pytest.mark.parametrize("name", ["id", '"two\nlines"'])
def test_no_mix_of_line_ends_loses_a_row(apply, title, name):
    for ends in itertools.product(["\n", "\r\n", "\r"], repeat=3):
        content = f'{title and title + ends[0]}{name},p{ends[1]}"a\nb",0.9{ends[2]}c,0{ends[2]}'
        assert apply("-", stdin=content.encode()).stdout.endswith('\n"a\nb",0.9,bad\nc,0,ok\n')


def test_decimals_too_long_to_copy_are_refused(apply):
    pq.write_table(
        pa.table({"p": [0.5], "sum": pa.array([1], pa.decimal256(50, 2))}), "new.parquet"
    )
    assert "'sum' would lose digits" in apply("new.parquet", code=2).stderr


def test_an_existing_column_is_never_replaced(apply):
    assert "--column" in apply("-", stdin="p,Decision\n1,old\n", code=2).stderr
    decided = apply("-", "--column", "new", stdin="p,Decision\n1,old\n").stdout
    assert decided == "p,Decision,new\n1,old,bad\n"


def test_the_input_is_never_replaced(apply):
    os.link("new.csv", "same.csv")
    for output in ("new.csv", "./same.csv"):
        assert "also an input" in apply("new.csv", "-o", output, code=2).stderr
    assert Path("new.csv").read_text(encoding="utf-8") == as_csv(ROWS)


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_failure_leaves_the_earlier_output(apply, monkeypatch, output):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    Path(output).write_text("earlier")
    assert "'high' in row 2" in apply("-", "-o", output, stdin="p\n1\nhigh\n", code=2).stderr
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space" in apply("new.csv", "-o", output, code=2).stderr
    assert Path(output).read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {"new.csv", "rule.json", output}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_in_mid_write_leaves_the_earlier_output(apply, stop):
    Path("many.csv").write_text("id,p\n" + "abcdefgh,0.5\n" * 4_000_000)
    Path("out.csv").write_text("earlier")
    command = [sys.executable, "-m", "reticent", "apply", "rule.json", "many.csv", "--score", "p"]
    with subprocess.Popen([*command, "-o", "out.csv"], stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not list(Path().glob(".reticent-*/body")):
            time.sleep(0.002)
        job.send_signal(stop)
        assert job.communicate()[1].strip() == "Aborted!"
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob(".reticent-*"))


def test_json_counts_the_decisions(apply):
    result = json.loads(apply("new.csv", "-o", "out.tsv", "--json").stdout)
    assert (result["rows"], result["missing_scores"]) == (4, 1)
    assert result["decisions"] == {"ok": 1, "bad": 1, "review": 2}


@pytest.mark.parametrize(("output", "message"), [("out.doc", ".parquet"), ("no/out.csv", "folder")])
def test_an_impossible_output_is_named(apply, output, message):
    assert message in apply("new.csv", "-o", output, code=2).stderr

import csv

import openpyxl
import pytest

from tests.human_eval.campaigns import refusal, translated


def filled(study, path, rater="rater-1", /, **answers):
    """Writes the rater's sheet, and types each column's `answers` into it from the top."""
    assert study.run("export", "--sheet", rater, "--out", path, "--force").returncode == 0
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for name, values in answers.items():
        for row, value in enumerate(values, 2):
            book.active.cell(row, header.index(name) + 1, value)
    book.save(path)
    return path


def test_a_sheet_holds_the_texts_as_text_and_nothing_secret(new, tmp_path):
    rows = [{"source": "=1+1", "mt": "مرحبا", "system": "secret", "ref": "secret", "quality": -1.25}]
    book = openpyxl.load_workbook(filled(new(rows), tmp_path / "sheet.xlsx"))
    assert (book.active["C2"].value, book.active["C2"].data_type) == ("=1+1", "s")
    assert book.active["D2"].alignment.readingOrder == 2
    everything = str([list(sheet.values) for sheet in book])
    assert "Very bad" in everything
    assert "secret" not in everything
    assert "-1.25" not in everything


def test_sheets_take_a_campaign_through_both_rounds(new, tmp_path):
    study = new(translated(1))
    for scores in ((5, " 5 ", "２"), ("4,0", 4.0, 4)):
        paths = [
            filled(study, tmp_path / f"{rater}.xlsx", rater, score=[score])
            for rater, score in zip(study.links, scores, strict=True)
        ]
        assert "3 saved, 0 unchanged" in study.run("import", *paths).stdout
        assert "0 saved, 3 unchanged" in study.run("import", *paths).stdout
    [row] = study.rows("export")
    assert (row["first_scores"], row["scores"]) == ([5, 5, 2], [4, 4, 4])
    assert "nothing left" in refusal(study.run("export", "--sheet", "rater-1", "--out", tmp_path / "x.xlsx"))


@pytest.mark.parametrize(
    ("task", "answers", "expected"),
    [
        ("da", {"score": [0, 100]}, {0, 100}),
        ("adequacy-fluency", {"adequacy": [1, 5], "fluency": [2, 5]}, {1.5, 5}),
        ("pairwise", {"better": ["TIE ", "Tie"]}, {0.5}),
        ("post-edit", {"edit": ["quite other words here", None]}, {1}),
    ],
)
def test_every_task_has_a_sheet(new, tmp_path, task, answers, expected):
    study = new(translated(2, "ab"), "--task", task, "--lang", "de-en")
    assert study.run("import", filled(study, tmp_path / "sheet.xlsx", **answers)).returncode == 0
    assert {row["mean"] for row in study.rows("export")} == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"score": [3, 6]}, "score must be a whole number from 1 to 5, not 6"),
        ({"score": [3, 2.5]}, "not 2.5"),
        ({"score": [3, "good"]}, "not 'good'"),
        ({"score": [3, True]}, "not True"),
        ({"translation": [None, "improved"]}, "not that of this item"),
        ({"item": [None, 77]}, "no item 77"),
        ({"rater": [None, "nobody"]}, "rater 'nobody'"),
        ({"check": [None, "x"]}, "another text"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(new, tmp_path, changes, message):
    study = new(translated(3))
    good = filled(study, tmp_path / "good.xlsx", "rater-2", score=[1, 2, 3])
    said = refusal(
        study.run("import", good, filled(study, tmp_path / "bad.xlsx", **{"score": [3, 3]} | changes))
    )
    assert "bad.xlsx, row 3: " in said
    assert message in said
    assert [row["rated"] for row in study.rows("status")] == [0, 0, 0]


def test_a_sheet_of_another_task_is_refused(new, tmp_path):
    sheet = filled(new(translated(3)), tmp_path / "sheet.xlsx", score=[3])
    assert "another text, rater or task" in refusal(new(translated(3), "--task", "da").run("import", sheet))


def test_an_old_sheet_replaces_answers_only_when_asked(new, tmp_path):
    study = new(translated(1))
    sheet = filled(study, tmp_path / "sheet.xlsx", score=[2])
    study.rate(lambda *_: {"score": 5}, ["rater-1"])
    assert "--replace" in refusal(study.run("import", sheet))
    study.run("import", sheet, "--replace")
    assert study.rows("export")[0]["scores"] == [2]


def test_a_sheet_may_come_back_sorted_with_a_title_and_as_csv(new, tmp_path):
    study = new(translated(3))
    header, *rows = openpyxl.load_workbook(
        filled(study, tmp_path / "sheet.xlsx", score=[1, 2, 3])
    ).active.values
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My ratings"], [], map(str.upper, header), *rows[::-1]])
    study.run("import", tmp_path / "sheet.csv")
    assert {row["source"]: row["mean"] for row in study.rows("export")} == {row[2]: row[4] for row in rows}

from dataclasses import replace

from reports.model import Figure, Report
from reports.render import write_report
from tests.reports.examples import panels, scorer_names, wide_table

FIGURE = Figure("old", "F", [panels(scorer_names(2))["clusters"]])


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_file_names_stay_in_the_folder_and_never_meet(tmp_path):
    tables = [replace(wide_table(1), name=name) for name in ["../../A/b", "a b", "a-b_2", "天"]]
    written = write_report(Report("T", tables, []), tmp_path / "run")
    assert sorted(path.name for path in written if path.suffix == ".md") == [
        "a-b-2.md",
        "a-b.md",
        "a-b_2.md",
        "table.md",
    ]
    assert files(tmp_path) == {path.relative_to(tmp_path).as_posix() for path in written}


def test_a_new_report_removes_the_last_ones_files_and_no_others(tmp_path):
    write_report(Report("T", [FIGURE, wide_table(1)], []), tmp_path)
    (tmp_path / "figures/old-notes.png").write_text("mine")
    write_report(Report("T", [replace(FIGURE, name="new")], []), tmp_path)
    assert files(tmp_path) == {
        "results.json",
        "report.pdf",
        "report.html",
        "figures/new.png",
        "figures/new.pdf",
        "figures/old-notes.png",
    }

"""The report of a run that is still going on."""

import shutil
from dataclasses import dataclass, field, replace

from canmt.benchmarks.runs.folder import RunFolder
from canmt.benchmarks.runs.meta_evaluation import Run, write_run
from canmt.benchmarks.views.report import main_tables
from canmt.processes import is_main_process
from canmt.progress import notice
from canmt.reports.terminal import table_text


@dataclass
class InterimReport:
    """It never replaces the report of a finished run, which has more."""

    folder: RunFolder
    _shown: set[str] = field(default_factory=set)

    def update(self, run: Run) -> None:
        """Prints the main tables that are new, and writes the report."""
        if not (run.tables and is_main_process()) or self.folder.holds_finished_run():
            return
        run = replace(run, title=f"{run.title}, unfinished", paper=False, rank_by="", finished=False)
        width = shutil.get_terminal_size((100, 24)).columns
        for table in main_tables(write_run(run, self.folder.path).report):
            if (text := table_text(table, width)) not in self._shown:
                self._shown.add(text)
                notice(f"\n{text}\n")
        notice(f"So far: {self.folder.path / 'report.html'}")

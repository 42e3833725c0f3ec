from itertools import count

import pytest

from tests.human_eval.campaigns import new_study, write_rows


@pytest.fixture
def new(cli, tmp_path):
    """Makes a campaign from rows and the options of `canmt rate new`."""
    numbers = count(1)

    def make(rows, *options):
        path = tmp_path / f"study-{next(numbers)}.db"
        return new_study(cli, path, write_rows(path.with_suffix(".jsonl"), rows), *options)

    return make

import csv
import io
import json
from typing import NamedTuple

import pytest

from perceptron_tui.cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.reader(io.StringIO(self.out)))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return Ran(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run

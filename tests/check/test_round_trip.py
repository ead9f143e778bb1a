"""Whatever train prints passes check under the same options."""

import json
import random

import pytest

from perceptron_tui.cli.main import main

FORMS = [[], ["--csv"], ["--visits"], ["--visits", "--csv"], ["--json"]]
OPTIONS = {
    "--rate": ["0.1", "0.25", "3"],
    "--tie": ["positive", "negative"],
    "--bias": ["none", "radius"],
    "--order": ["shuffle", "restart", "shuffle-once", "random-wrong"],
    "--rule": ["batch", "passive-aggressive", "adaline"],
    "--keep": ["best", "average"],
    "--margin": ["0.5"],
    "--threshold": ["1"],
    "--decay": ["2"],
    "--epochs": ["1", "5"],
    "--max-updates": ["7"],
}


@pytest.mark.parametrize("seed", range(60))
def test_what_train_prints_passes(seed, tmp_path, capsys):
    draw = random.Random(seed)
    width, classes = draw.randint(1, 4), draw.choice([2, 2, 3])
    data, trace = tmp_path / "data.csv", tmp_path / "trace.txt"
    rows = (
        [*(draw.randint(-9, 9) / 10 for _ in range(width)), "abc"[i % classes]] for i in range(7)
    )
    data.write_text("\n".join(",".join(map(str, row)) for row in rows))
    status = 2
    while status == 2:  # Some options do not go together.
        names = draw.sample(sorted(OPTIONS), draw.randint(0, 3))
        options = [part for name in names for part in (name, draw.choice(OPTIONS[name]))]
        options += ["--max-epochs", "12"]
        status = main(["train", str(data), *options, *FORMS[seed % len(FORMS)]])
        trace.write_text(capsys.readouterr().out)
    main(["check", str(data), str(trace), *options, "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out or "{}").get("verdict") == "match", (options, printed)

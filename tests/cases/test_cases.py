"""Commands on small inputs, with their right results.

A case runs in a new folder that holds its `files`, those in files/, and the public `data`.
`exit` is its status, `json` a part of what it prints, and `has` and `lacks` are patterns.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.shell import run
from tests.support import SHARED

HERE = Path(__file__).parent
CASES = {
    f"{path.stem}: {case['name']}": case
    for path in sorted(HERE.glob("*.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
}


def part_of(found, wanted, tolerance):
    """What was found, cut down to the keys wanted, with numbers that are close made equal."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        return {key: part_of(found.get(key, "absent"), wanted[key], tolerance) for key in wanted}
    if isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        return [part_of(*pair, tolerance) for pair in zip(found, wanted, strict=True)]
    numbers = all(type(value) in (int, float) for value in (found, wanted))
    return wanted if numbers and found == pytest.approx(wanted, rel=tolerance) else found


@pytest.mark.parametrize("name", CASES)
def test_case(name, tmp_path, monkeypatch, capfd):
    case = CASES[name]
    for public in re.findall(r"\bdata/[\w./-]+", json.dumps(case)):
        if not SHARED.is_dir():
            pytest.skip("../shared is absent")
        (tmp_path / public).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SHARED / public, tmp_path / public)
    shutil.copytree(HERE / "files", tmp_path, dirs_exist_ok=True, copy_function=shutil.copy)
    for file, text in case.get("files", {}).items():
        (tmp_path / file).write_bytes(text.encode(case.get("encoding", "utf-8")))
    monkeypatch.chdir(tmp_path)

    status, out, err = run(case["run"], capfd)
    assert status == case.get("exit", 0), err
    if "json" in case:
        assert part_of(json.loads(out), case["json"], case.get("tolerance", 1e-9)) == case["json"]
    for pattern in case.get("has", []):
        assert re.search(pattern, out + err, re.IGNORECASE)
    for pattern in ["Traceback", *case.get("lacks", [])]:
        assert not re.search(pattern, out + err, re.IGNORECASE)

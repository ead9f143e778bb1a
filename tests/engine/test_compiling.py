import os
import subprocess
import sys

TRAIN = (
    "import numpy as n, perceptron_tui as p;"
    "print(p.fit(p.Dataset.from_arrays(n.tile([[1], [-1]], (10**5, 1)), [1, 0] * 10**5)).updates)"
)


def test_a_damaged_cache_is_made_again(tmp_path):
    def train():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", TRAIN], env=env, text=True)

    assert train() == "2\n"
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert train() == "2\n"
    assert index.stat().st_size > 0

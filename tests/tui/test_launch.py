import os
import subprocess
import sys

import pytest

ASK = "from perceptron_tui.tui.launch import is_plain_terminal as plain; print(plain())"


@pytest.mark.skipif(sys.platform != "linux", reason="names glibc's locales")
@pytest.mark.parametrize(
    ("locale", "plain"), [({"LC_CTYPE": "C.utf8"}, False), ({"LANG": "C"}, True)]
)
def test_utf8_mode_does_not_decide_on_ascii(locale, plain):
    """`-X utf8` is how Python starts from 3.15."""
    skipped = ("LC_", "LANG", "TERM", "PYTHONUTF8")
    env = {name: value for name, value in os.environ.items() if not name.startswith(skipped)}
    command = [sys.executable, "-X", "utf8", "-c", ASK]
    assert subprocess.check_output(command, env=env | locale, text=True).strip() == str(plain)

"""Just enough of a Unix shell to run the cases and the manual's commands on Windows too.

It knows `;`, `|`, redirection, a variable before a command, and the few tools in TOOLS.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from perceptron_tui.cli.main import main

PROGRAMS = {"perceptron-tui": [sys.executable, "-m", "perceptron_tui"], "python": [sys.executable]}
REDIRECTION = re.compile(r"(?<!\S)(2>|>|<) ?(\S+)")


def lines_of(text, file=None):
    return (Path(file).read_text(encoding="utf-8") if file else text).splitlines(keepends=True)


def count_matches(text, option, pattern, file=None):
    assert option == "-c"
    return [f"{sum(bool(re.search(pattern, line)) for line in lines_of(text, file))}\n"]


def move(_, *paths):
    for path in paths[:-1]:
        shutil.move(path, paths[-1])


# Each takes its input and its arguments, and gives its lines of output, if it has any.
TOOLS = {
    "cat": lines_of,
    "head": lambda text, _n, count, file=None: lines_of(text, file)[: int(count)],
    "tail": lambda text, _n, count, file=None: lines_of(text, file)[-int(count) :],
    "grep": count_matches,
    "ls": lambda _: [f"{name}\n" for name in os.listdir()],
    "mkdir": lambda _, name: os.mkdir(name),
    "mv": move,
    "true": lambda _: None,
}


def run(script, capfd):
    """The exit status of a script, and its standard output and standard error."""
    status, kept_status, out, err = 0, 0, "", ""
    for statement in split(script, ";\n"):
        if statement == "status=$?":
            kept_status = status
        elif statement == "exit $status":
            return kept_status, out, err
        else:
            piped = ""
            for command in split(statement, "|"):
                status, piped, errors = run_redirected(command, piped, capfd)
                err += errors
            out += piped
    return status, out, err


def split(text, marks):
    """The pieces of text between the marks that are not in quotes."""
    pieces = re.findall(rf"""(?:'[^']*'|"[^"]*"|[^{marks}])+""", text)
    return [piece.strip() for piece in pieces if piece.strip()]


def run_redirected(command, piped, capfd):
    targets = dict(REDIRECTION.findall(command))
    words = shlex.split(REDIRECTION.sub("", command))
    status, out, err = run_program(words, piped, targets.get("<"), capfd)
    if targets.get("2>") == "&1":
        out += err
    if targets.get(">", "/dev/null") != "/dev/null":
        Path(targets[">"]).write_text(out, encoding="utf-8")
    return status, "" if ">" in targets else out, "" if "2>" in targets else err


def run_program(words, piped, input_file, capfd):
    name, *arguments = words
    if name == "sh":
        return run(Path(arguments[0]).read_text(encoding="utf-8"), capfd)
    if name in TOOLS:
        return 0, "".join(TOOLS[name](piped, *arguments) or []), ""
    assert not piped, "Only the tools read from a pipe."
    if name == "perceptron-tui" and not input_file:
        status = main(arguments)  # This is far quicker than a new process.
    else:
        status = run_process(words, input_file)
    return status, *(text.replace(os.linesep, "\n") for text in capfd.readouterr())


def run_process(words, input_file):
    environment = os.environ | {"PYTHONUTF8": "1"}
    if "=" in words[0]:
        environment.update([words.pop(0).split("=")])
    with open(input_file or os.devnull, "rb") as stdin:
        command = [*PROGRAMS[words[0]], *words[1:]]
        return subprocess.call(command, stdin=stdin, stdout=1, stderr=2, env=environment)

"""Runs a user's program, and writes down each change to the variables that may be its weights.

This script runs under the user's own interpreter, so it keeps to the standard library and to
Python 3.8. It adds calls to the program's syntax tree, around each loop and each assignment that
looks like an update. The program's files are not changed.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import itertools
import json
import os
import sys
import threading
import time
import traceback
import types
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from typing import Any

MOST_CHANGES = 20_000
MOST_NUMBERS = 1_000_000
MOST_STARTS = 200  # A variable that is started afresh more often is a score, not a weight.
MOST_SNAPSHOTS = 12
MOST_ROWS = 20_000
MOST_QUESTIONS = 10_000
SUMS = ast.Add, ast.Sub, ast.Call
QUIETED = {"matplotlib": ["use"], "matplotlib.pyplot": ["show", "pause", "waitforbuttonpress"]}
_sleep = time.sleep


def numbers(value: Any) -> list[float]:
    """All the numbers in a value, or a TypeError if it holds anything else."""
    if isinstance(value, dict):
        value = list(value.values())
    elif hasattr(value, "to_numpy") or hasattr(value, "tolist"):
        value = (value.to_numpy() if hasattr(value, "to_numpy") else value).tolist()
    if isinstance(value, (list, tuple)):
        return [number for part in value for number in numbers(part)]
    if isinstance(value, (str, bytes)):
        raise TypeError
    return [float(value)]


def table_of(value: Any) -> list[list[float]]:
    """A value's rows of numbers, or nothing if it is no table or is too large."""
    with contextlib.suppress(Exception):
        value = [value] if isinstance(value, (int, float)) else value
        if len(value) <= MOST_ROWS and getattr(value, "size", 0) <= MOST_NUMBERS:
            rows = value.to_numpy() if hasattr(value, "to_numpy") else value
            table = list(map(numbers, rows.items() if isinstance(rows, dict) else rows))
            return table if len(set(map(len, table))) == 1 else []
    return []


def name_of(node: ast.AST) -> str:
    """The variable in an expression such as self.w[0], or "" if it is not one."""
    if isinstance(node, ast.Subscript):
        return name_of(node.value)
    if isinstance(node, ast.Attribute):
        return name_of(node.value) and f"{name_of(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def names_in(node: ast.AST) -> set[str]:
    return {name_of(part) for part in ast.walk(node)} - {""}


def holds(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def statement(text: str, at: ast.AST) -> Any:
    made = ast.parse(text).body[0]
    for part in ast.walk(made):
        ast.copy_location(part, at)
    return made


def role_of(node: Any, name: str, scope: ast.AST, is_in_a_loop: bool) -> str:
    """Whether an assignment "counts", "adds" to a variable, "overwrites" it, or does neither."""
    step, is_augmented = node.value, isinstance(node, ast.AugAssign)
    if is_augmented or name in names_in(step):
        if not (holds(node.op, ast.Add, ast.Sub) if is_augmented else holds(step, *SUMS)):
            return ""
        if not is_augmented and isinstance(step, ast.BinOp) and isinstance(step.op, ast.Add):
            step = step.right
        is_size = holds(step, ast.Pow, ast.NotEq, ast.Eq) or names_in(step) & {"abs", "np.abs"}
        subtracts = is_augmented and isinstance(node.op, ast.Sub)
        return "counts" if (is_size or isinstance(step, ast.Constant)) and not subtracts else "adds"
    copied = name_of(step)  # As in: new = w + x, and then w = new.
    for other in ast.walk(scope) if copied else ():
        is_built = isinstance(other, ast.Call) and name_of(other.func) == f"{copied}.append"
        is_set = isinstance(other, ast.Assign) and name_of(other.targets[0]) == copied
        if (is_built or is_set) and name in names_in(other):
            return "adds"
    is_product = holds(step, ast.Mult) and not holds(step, ast.Call, ast.List)
    return "overwrites" if is_in_a_loop and is_product else ""


def counters_of(loop: ast.For | ast.While) -> set[str]:
    """The variables with which a loop counts."""
    if isinstance(loop, ast.While):
        return names_in(getattr(loop.test, "left", loop.test)) - {"self"}
    first = getattr(loop.target, "elts", [loop.target])[0]
    return {name_of(first)} if names_in(loop.iter) & {"range", "enumerate"} else set()


class Instrumenter(ast.NodeTransformer):
    def __init__(self, recorder: Recorder, file: str) -> None:
        self.recorder, self.file = recorder, file
        self.scopes: list[Any] = []
        self.loops: dict[int, Any] = {}

    def visit_scope(self, node: Any) -> Any:
        outer, self.loops = self.loops, {}
        self.scopes.append(node)
        self.generic_visit(node)
        self.scopes.pop()
        self.loops = outer
        return node

    def visit_loop(self, node: Any) -> Any:
        loop = next(self.recorder.clock)
        stored = (p for p in ast.walk(node) if isinstance(getattr(p, "ctx", None), ast.Store))
        self.recorder.assigned[loop], self.loops[loop] = set(map(name_of, stored)), node
        self.generic_visit(node)
        del self.loops[loop]
        node.body.insert(0, statement(f"__recorder__.turn({loop})", node))
        wrapper = statement(f"with __recorder__.loop({loop}): pass", node)
        wrapper.body = [node]
        return wrapper

    def visit_assignment(self, node: Any) -> Any:
        first, lines = node.targets[0] if isinstance(node, ast.Assign) else node.target, [node]
        for target in getattr(first, "elts", [first]):
            name = name_of(target)
            if role := name and role_of(node, name, self.scopes[-1], bool(self.loops)):
                call = f"({self.add_site(node, target, role)}, lambda: {name})"
                lines.insert(0, statement(f"__recorder__.before{call}", node))
                lines.append(statement(f"__recorder__.after{call}", node))
        return lines

    visit_Module = visit_ClassDef = visit_FunctionDef = visit_scope
    visit_For = visit_While = visit_loop
    visit_Assign = visit_AugAssign = visit_assignment

    def add_site(self, node: Any, target: Any, role: str) -> int:
        name, indices = name_of(target), names_in(target) - {name_of(target)}
        scope = self.scopes[-2 if "." in name and len(self.scopes) > 2 else -1]
        is_global = any(isinstance(n, ast.Global) and name in n.names for n in ast.walk(scope))
        site = {
            "name": name,
            "variable": f"{self.file}:{0 if is_global else getattr(scope, 'lineno', 0)}:{name}",
            "file": self.file,
            "line": node.lineno,
            "role": role,
            "part_loops": [n for n, loop in self.loops.items() if counters_of(loop) & indices],
            "nearby": sorted(names_in(next(iter(self.loops.values()), node))),
        }
        self.recorder.sites.append(site)
        # A bias may be raised by 1 on one line and lowered on another. A count only ever grows.
        if role != "counts" or name in self.recorder.named:
            self.recorder.watched.add(site["variable"])
        return len(self.recorder.sites) - 1


class Recorder:
    def __init__(self, output: str, named: list[str]) -> None:
        self.output, self.named = output, named
        self.sources: dict[str, list[str]] = {}
        self.sites: list[dict[str, Any]] = []  # The assignments that look like updates.
        self.watched: set[str] = set()
        self.changes: dict[str, list[dict[str, Any]]] = {}
        self.starts: Counter[str] = Counter()
        self.assigned: dict[int, set[str]] = {}  # The variables that each loop sets.
        self.turns: dict[int, int] = {}  # When each loop that is running began its present turn.
        self.old: dict[int, list[float]] = {}
        self.clock, self.questions = itertools.count(), 0
        self.lock, self.process = threading.RLock(), os.getpid()

    def compile(self, text: str, file: str) -> Any:
        self.sources[file] = text.split("\n")
        tree = Instrumenter(self, file).visit(ast.parse(text, file))
        return compile(tree, file, "exec", dont_inherit=True)

    @contextlib.contextmanager
    def loop(self, loop: int) -> Iterator[None]:
        """After an exception the turn is left standing, to show where the program crashed."""
        yield
        self.turns.pop(loop, None)

    def turn(self, loop: int) -> None:
        self.turns[loop] = next(self.clock)

    def before(self, site: int, read: Callable[[], Any]) -> None:
        self.old[site], key = [], self.sites[site]["variable"]
        if key in self.watched:
            try:
                self.old[site] = numbers(read())
            except (NameError, AttributeError):  # It has no value yet.
                pass
            except Exception:
                self.watched.discard(key)

    def after(self, site: int, read: Callable[[], Any]) -> None:
        old, key = self.old[site], self.sites[site]["variable"]
        with contextlib.suppress(Exception), self.lock:
            if not old or len(new := numbers(read())) != len(old):
                return
            changes = self.changes.setdefault(key, [])
            last = changes[-1]["after"] if changes else None
            change = {"site": site, "after": new, "turns": list(self.turns.items())}
            if old != last and repr(old) != repr(last):  # NaN != NaN.
                self.starts[key] += 1
                change["start"] = old
                change["seen"] = list(self.snapshot()) if self.starts[key] <= MOST_SNAPSHOTS else []
            elif old == new:
                return
            changes.append({**change, "time": next(self.clock)})
            is_full = len(changes) >= MOST_CHANGES or len(changes) * len(new) >= MOST_NUMBERS
            is_scratch = is_full and self.sites[site]["role"] == "overwrites"
            is_scratch |= self.starts[key] > MOST_STARTS
            if is_scratch and self.sites[site]["name"] not in self.named:
                self.watched.discard(key)
                del self.changes[key]
            elif is_full:
                self.finish("stopped")

    def snapshot(self) -> Iterator[tuple[str, list[list[float]], int, bool]]:
        """The numbers and tables that the running functions can see, from the innermost out."""
        stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        for depth, frame in enumerate(f for f in stack if f.f_code.co_filename in self.sources):
            values = dict(frame.f_locals)
            for name, value in list(values.items()):
                with contextlib.suppress(Exception):
                    if not callable(value) and not isinstance(value, types.ModuleType):
                        public = (pair for pair in vars(value).items() if pair[0][0] != "_")
                        values.update((f"{name}.{key}", each) for key, each in public)
            for name, value in values.items():
                if rows := table_of(value):
                    yield name, rows, depth, any(name in self.assigned[n] for n in self.turns)

    def input(self, _prompt: object = "") -> str:
        self.questions += 1
        if self.questions > MOST_QUESTIONS:
            self.finish("stopped")
        return ""

    def finish(self, ending: str, error: str = "") -> None:
        """Write the recording, and wait to be ended along with every process that was started."""
        with self.lock:
            if os.getpid() == self.process:
                found = {name: getattr(self, name) for name in ("sources", "sites", "changes")}
                turns = [] if ending == "finished" else list(self.turns.values())
                with open(self.output + ".part", "w", encoding="utf-8") as file:
                    file.write(json.dumps(dict(found, ending=ending, error=error, turns=turns)))
                os.replace(self.output + ".part", self.output)
                _sleep(5)
            os._exit(0)

    def watch_imports(self, folder: str) -> None:
        """Record the program's own modules too, and keep plots from waiting for anyone."""
        get_code, exec_module = SourceFileLoader.get_code, SourceFileLoader.exec_module

        def recorded_code(loader: Any, name: str) -> Any:
            if loader.path.startswith(os.path.join(folder, name.split(".")[0])):
                return self.compile(decode_source(loader.get_data(loader.path)), loader.path)
            return get_code(loader, name)

        def quiet_module(loader: Any, module: Any) -> None:
            exec_module(loader, module)
            for name in QUIETED.get(module.__name__, []):
                setattr(module, name, lambda *_, **__: None)

        SourceFileLoader.get_code = recorded_code  # type: ignore[method-assign, assignment]
        SourceFileLoader.exec_module = quiet_module  # type: ignore[method-assign, assignment]

    def run(self, text: str, path: str) -> None:
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = path
        try:
            exec(self.compile(text, path), vars(main))
        except BaseException as error:
            # Our empty answer to input() is not the program's fault.
            if self.questions and isinstance(error, ValueError):
                self.finish("stopped", "It asked for input, and there is no keyboard.")
            if not isinstance(error, SystemExit) or error.code:
                message = traceback.format_exception_only(type(error), error)[-1].strip()
                frames = traceback.extract_tb(error.__traceback__)
                for frame in [each for each in frames if each.filename in self.sources][-1:]:
                    message += f" ({os.path.basename(frame.filename)}, line {frame.lineno})"
                self.finish("crashed", message)
        self.finish("finished")


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as job_file:
        job = json.load(job_file)
    recorder = Recorder(job["output"], [name.strip() for name in job["weights"].split(",")])
    sys.argv, sys.path[0] = [job["path"], *job["arguments"]], os.path.dirname(job["path"])
    vars(builtins).update(__recorder__=recorder, input=recorder.input)
    if job["path"].lower().endswith(".ipynb"):
        vars(builtins).update(display=print)
    vars(time).update(sleep=lambda _: None)
    recorder.watch_imports(sys.path[0])
    threading.Timer(job["seconds"], recorder.finish, ["stopped"]).start()
    recorder.run(job["text"], job["path"])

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


class Instrumenter(ast.NodeTransformer):
    def __init__(self, recorder: Recorder, file: str) -> None:
        self.recorder, self.file = recorder, file
        self.scopes: list[Any] = []
        self.loops: list[tuple[int, Any]] = []

    def visit_scope(self, node: Any) -> Any:
        outer, self.loops = self.loops, []
        self.scopes.append(node)
        self.generic_visit(node)
        self.scopes.pop()
        self.loops = outer
        return node

    def visit_loop(self, node: Any) -> Any:
        loop = next(self.recorder.clock)
        self.recorder.assigned[loop] = {
            name_of(part)
            for part in ast.walk(node)
            if isinstance(getattr(part, "ctx", None), ast.Store)
        }
        self.loops.append((loop, node))
        self.generic_visit(node)
        self.loops.pop()
        node.body.insert(0, statement(f"__recorder__.turn({loop})", node))
        wrapper = statement(f"with __recorder__.loop({loop}): pass", node)
        wrapper.body = [node]
        return wrapper

    def visit_assignment(self, node: Any) -> Any:
        first = node.targets[0] if isinstance(node, ast.Assign) else node.target
        before, after = [], []
        for target in getattr(first, "elts", [first]):
            name = name_of(target)
            if role := name and self.role(node, name):
                site = self.add_site(node, target, role)
                before.append(statement(f"__recorder__.before({site}, lambda: {name})", node))
                after.append(statement(f"__recorder__.after({site}, lambda: {name})", node))
        return [*before, node, *after]

    visit_Module = visit_ClassDef = visit_FunctionDef = visit_scope
    visit_For = visit_While = visit_loop
    visit_Assign = visit_AugAssign = visit_assignment

    def role(self, node: Any, name: str) -> str:
        """Whether an assignment adds to a variable, overwrites it in a loop, or does neither."""
        used = names_in(node.value)
        if isinstance(node, ast.AugAssign):
            return "adds" if isinstance(node.op, (ast.Add, ast.Sub)) else ""
        if name in used:
            return "adds" if holds(node.value, ast.Add, ast.Sub, ast.Call) else ""
        if copied := name_of(node.value):  # As in: new = w + x, and then w = new.
            for other in ast.walk(self.scopes[-1]):
                is_built = isinstance(other, ast.Call) and name_of(other.func) == f"{copied}.append"
                is_set = isinstance(other, ast.Assign) and name_of(other.targets[0]) == copied
                if (is_built or is_set) and name in names_in(other):
                    return "adds"
        is_product = holds(node.value, ast.Mult) and not holds(node.value, ast.Call, ast.List)
        return "overwrites" if self.loops and is_product else ""

    def add_site(self, node: Any, target: Any, role: str) -> int:
        name, scope = name_of(target), self.scopes[-1]
        is_global = any(
            isinstance(part, ast.Global) and name in part.names for part in ast.walk(scope)
        )
        if "." in name and len(self.scopes) > 2:
            scope = self.scopes[-2]
        indices, part_loops = names_in(target) - {name}, []
        for loop, around in self.loops:
            counter = around.test if isinstance(around, ast.While) else around.target
            if isinstance(around, ast.While):
                is_index = bool(names_in(getattr(counter, "left", counter)) & indices - {"self"})
            else:
                is_counted = names_in(around.iter) & {"range", "enumerate"}
                is_index = (
                    bool(is_counted) and name_of(getattr(counter, "elts", [counter])[0]) in indices
                )
            part_loops += [loop] * is_index
        step = node.value
        if isinstance(node, ast.Assign) and isinstance(step, ast.BinOp):
            step = step.right if isinstance(step.op, ast.Add) else step
        only_grows = not isinstance(getattr(node, "op", None), ast.Sub) and (
            isinstance(step, ast.Constant)
            or holds(step, ast.Pow, ast.NotEq, ast.Eq)
            or bool(names_in(step) & {"abs", "np.abs"})
        )
        self.recorder.sites.append(
            {
                "name": name,
                "variable": f"{self.file}:{0 if is_global else getattr(scope, 'lineno', 0)}:{name}",
                "file": self.file,
                "line": node.lineno,
                "role": "counts" if only_grows and role == "adds" else role,
                "part_loops": part_loops,
                "nearby": sorted(names_in(self.loops[0][1] if self.loops else node)),
            }
        )
        return len(self.recorder.sites) - 1


class Recorder:
    def __init__(self, output: str, named: list[str]) -> None:
        self.output, self.named = output, named
        self.sources: dict[str, list[str]] = {}
        self.sites: list[dict[str, Any]] = []
        self.variables: dict[str, dict[str, Any]] = {}
        self.assigned: dict[int, set[str]] = {}  # The variables that each loop sets.
        self.clock = itertools.count()
        self.turns: dict[int, int] = {}  # When each loop that is running began its present turn.
        self.failure: tuple[BaseException | None, list[int]] = (None, [])
        self.old: dict[int, list[float]] = {}
        self.ignored: set[str] = set()
        self.questions = 0
        self.lock, self.process = threading.RLock(), os.getpid()

    def compile(self, text: str, file: str) -> types.CodeType:
        self.sources[file] = text.split("\n")
        tree = Instrumenter(self, file).visit(ast.parse(text, file))
        # A bias may be raised by 1 on one line and lowered on another. A count only ever grows.
        for variable in {site["variable"] for site in self.sites if site["file"] == file}:
            sites = [site for site in self.sites if site["variable"] == variable]
            if all(s["role"] == "counts" and s["name"] not in self.named for s in sites):
                self.ignored.add(variable)
        code: types.CodeType = compile(tree, file, "exec", dont_inherit=True)
        return code

    @contextlib.contextmanager
    def loop(self, loop: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if error is not self.failure[0]:
                self.failure = (error, list(self.turns.values()))
            raise
        finally:
            self.turns.pop(loop, None)

    def turn(self, loop: int) -> None:
        self.turns[loop] = next(self.clock)

    def before(self, site: int, read: Callable[[], Any]) -> None:
        self.old.pop(site, None)
        if self.sites[site]["variable"] not in self.ignored:
            try:
                self.old[site] = numbers(read())
            except (NameError, AttributeError):  # It has no value yet.
                pass
            except Exception:
                self.ignored.add(self.sites[site]["variable"])

    def after(self, site: int, read: Callable[[], Any]) -> None:
        old, key = self.old.get(site), self.sites[site]["variable"]
        try:
            new = old and numbers(read())
        except Exception:
            return
        if not old or not new or len(old) != len(new):
            return
        with self.lock:
            variable = self.variables.setdefault(key, {"changes": [], "starts": 0, "last": None})
            change = {"site": site, "after": new, "turns": list(self.turns.items())}
            if old != variable["last"] and repr(old) != repr(variable["last"]):  # NaN != NaN.
                variable["starts"] += 1
                change["start"] = old
                if variable["starts"] <= MOST_SNAPSHOTS:
                    change["seen"] = self.snapshot()
            elif old == new:
                return
            variable["last"] = new
            variable["changes"].append({**change, "time": next(self.clock)})
            count = len(variable["changes"])
            is_full = count >= MOST_CHANGES or count * len(new) >= MOST_NUMBERS
            is_scratch = variable["starts"] > MOST_STARTS or (
                is_full and self.sites[site]["role"] == "overwrites"
            )
            if is_scratch and self.sites[site]["name"] not in self.named:
                self.ignored.add(key)
                del self.variables[key]
            elif is_full:
                self.finish("stopped")

    def snapshot(self) -> list[dict[str, Any]]:
        """The numbers and tables that the running functions can see, from the innermost out."""
        frames = [
            f
            for f, _ in traceback.walk_stack(sys._getframe())
            if f.f_code.co_filename in self.sources
        ]
        seen = []
        for depth, frame in enumerate(frames):
            values = dict(frame.f_locals)
            for name, value in list(values.items()):
                with contextlib.suppress(Exception):
                    if not callable(value) and not isinstance(value, types.ModuleType):
                        values.update(
                            {f"{name}.{k}": v for k, v in vars(value).items() if k[0] != "_"}
                        )
            for name, value in values.items():
                with contextlib.suppress(Exception):
                    if isinstance(value, (int, float)):
                        value = [value]
                    if len(value) <= MOST_ROWS and getattr(value, "size", 0) <= MOST_NUMBERS:
                        rows = value.to_numpy() if hasattr(value, "to_numpy") else value
                        table = list(map(numbers, rows.items() if isinstance(rows, dict) else rows))
                        if len(set(map(len, table))) == 1:
                            varies = any(name in self.assigned[loop] for loop in self.turns)
                            seen.append(
                                {"name": name, "depth": depth, "rows": table, "varies": varies}
                            )
        return seen

    def input(self, _prompt: object = "") -> str:
        self.questions += 1
        if self.questions > MOST_QUESTIONS:
            self.finish("stopped")
        return ""

    def finish(self, ending: str, error: str = "", turns: list[int] | None = None) -> None:
        """Write the recording, and wait to be ended along with every process that was started."""
        with self.lock:
            if os.getpid() == self.process:
                found = {name: getattr(self, name) for name in ("sources", "sites", "variables")}
                turns = turns or list(self.turns.values())
                with open(self.output + ".part", "w", encoding="utf-8") as file:
                    file.write(json.dumps(dict(found, ending=ending, error=error, turns=turns)))
                os.replace(self.output + ".part", self.output)
                _sleep(5)
            os._exit(0)

    def watch_imports(self, folder: str) -> None:
        """Record the program's own modules too, and keep plots from waiting for anyone."""
        get_code, exec_module = SourceFileLoader.get_code, SourceFileLoader.exec_module
        quieted = {
            "matplotlib": ["use"],
            "matplotlib.pyplot": ["show", "pause", "waitforbuttonpress"],
        }

        def recorded_code(loader: Any, name: str) -> Any:
            if loader.path.startswith(os.path.join(folder, name.split(".")[0])):
                return self.compile(decode_source(loader.get_data(loader.path)), loader.path)
            return get_code(loader, name)

        def quiet_module(loader: Any, module: Any) -> None:
            exec_module(loader, module)
            for name in quieted.get(module.__name__, []):
                setattr(module, name, lambda *_, **__: None)

        SourceFileLoader.get_code = recorded_code  # type: ignore[method-assign, assignment]
        SourceFileLoader.exec_module = quiet_module  # type: ignore[method-assign, assignment]

    def run(self, text: str, path: str) -> None:
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = path
        try:
            exec(self.compile(text, path), vars(main))
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                message = traceback.format_exception_only(type(error), error)[-1].strip()
                for frame in reversed(traceback.extract_tb(error.__traceback__)):
                    if frame.filename in self.sources:
                        message += f" ({os.path.basename(frame.filename)}, line {frame.lineno})"
                        break
                turns = self.failure[1] if error is self.failure[0] else []
                # Our empty answer to input() is not the program's fault.
                if self.questions and isinstance(error, ValueError):
                    self.finish("stopped", "It asked for input, and there is no keyboard.", turns)
                self.finish("crashed", message, turns)
        self.finish("finished")


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    recorder = Recorder(job["output"], job["weights"])
    sys.argv = [job["path"], *job["arguments"]]
    sys.path[0] = os.path.dirname(job["path"])
    vars(builtins).update(__recorder__=recorder, input=recorder.input)
    if job["path"].lower().endswith(".ipynb"):
        vars(builtins).update(display=print)
    vars(time).update(sleep=lambda _: None)
    recorder.watch_imports(sys.path[0])
    threading.Timer(job["seconds"], recorder.finish, ["stopped"]).start()
    recorder.run(job["text"], job["path"])


if __name__ == "__main__":
    main()

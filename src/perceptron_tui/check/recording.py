"""Finding the weights, the updates and the data in what the recorder wrote down."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.errors import Choice, PerceptronError, Question

_STEPS_TRIED = 40
_BIAS_NAME = re.compile(r"(.*\.)?_?(b|bias|w_?0)_?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class _Variable:
    name: str
    changes: list[dict[str, Any]]
    size: int
    starts: int
    """How many times it was set afresh, as weights are before each run."""
    adds: bool
    """Whether it is ever worked out from its own value."""


@dataclass(frozen=True, eq=False)
class _Trail:
    """One run of some variables, before it is known which number is the bias."""

    variables: Sequence[_Variable]
    values: Floats
    lines: list[list[int]]
    site: dict[str, Any]
    seen: list[dict[str, Any]]
    """The program's other variables at the start."""
    is_cut_short: bool


class Recording:
    def __init__(self, path: Path, found: dict[str, Any], weights: str = "") -> None:
        self.name, self._found, self._weights = path.name, found, weights
        self._sites = found["sites"]
        self.source: tuple[str, ...] = tuple(next(iter(found["sources"].values())))
        self._variables = []
        for variable in found["variables"].values():
            changes = variable["changes"]
            sites = [self._sites[change["site"]] for change in changes]
            adds = any(site["role"] != "overwrites" for site in sites)
            size = len(changes[0]["after"])
            self._variables.append(
                _Variable(sites[0]["name"], changes, size, variable["starts"], adds)
            )

    def runs(self, dataset: Dataset | None, weights: str = "") -> list[UserRun]:
        """Each time that the program trained weights of the right size for the data."""
        dataset = self.dataset(weights) if dataset is None else dataset
        rows, weights = _dense(dataset), weights or self._weights
        vectors = len(dataset.classes) if dataset.is_multiclass else 1
        groups, fitting = self._groups(weights), []
        for group in groups:
            trails = self._trails(group)
            found = [(t, run) for t in trails if (run := self._run(t, rows, vectors, weights))]
            if found:
                fitting.append(found)
        if not fitting:
            raise self._no_weights(groups, f" that fit data with {rows.shape[1]} features")
        likely = [f for f in fitting if max(_row_share(run.weights, rows) for _, run in f) > 0.5]
        is_plain = len(fitting) == 1 and fitting[0][0][1].has_bias
        if not (likely or is_plain or weights):
            names = dict.fromkeys(",".join(found[0][1].weights_from) for found in fitting)
            raise Question(
                f"Which variables of {self.name} are the weights?",
                f"Give {' or '.join(f'--weights {name}' for name in names)}.",
                [Choice(name, {"weights": name}) for name in names],
                [],
            )
        # A function and its caller may each have a variable for the same weights.
        distinct: dict[bytes, tuple[_Trail, UserRun]] = {}
        for trail, run in (pair for found in likely or fitting for pair in found):
            distinct.setdefault(run.weights[[0, -1]].tobytes(), (trail, run))
        labelled = np.column_stack([rows, dataset.codes]).tolist()
        on_this_data = [
            run
            for trail, run in distinct.values()
            if any(sorted(table.tolist()) == sorted(labelled) for table in _data(trail).values())
        ]
        return [*on_this_data, *(run for _, run in distinct.values() if run not in on_this_data)]

    def dataset(self, weights: str = "") -> Dataset:
        """The rows that the first run was trained on."""
        groups = self._groups(weights or self._weights)
        found = [(t, _data(t)) for group in groups for t in self._trails(group)[:1]]
        if not found:
            raise self._no_weights(groups)
        found = [(trail, tables) for trail, tables in found if tables]
        if not found:
            raise PerceptronError(
                f"No table of rows in two classes was found among the variables of {self.name}. "
                "Name the data's FILE, or give --example NAME."
            )
        _, tables = max(found, key=lambda f: max(_fit(f[0], t) for t in f[1].values()) > 0.5)
        if len(tables) > 1:
            raise PerceptronError(
                f"The data of {self.name} could be {', or '.join(tables)}. Name the data's FILE."
            )
        [table] = tables.values()
        dataset = Dataset.from_arrays(table[:, :-1], np.where(table[:, -1], 1, -1))
        return replace(dataset, table=replace(dataset.table, name=self.name))

    def _no_weights(self, groups: list[list[_Variable]], which: str = "") -> PerceptronError:
        error = self._found["error"]
        if self._found["ending"] == "crashed" and not groups:
            hint = " Give --python, to run it with its own packages." * ("ModuleNot" in error)
            return PerceptronError(f"{self.name} crashed before any update: {error}.{hint}")
        names = ", ".join(dict.fromkeys(variable.name for variable in self._variables))
        changed = f"These variables changed: {names}. Name them with --weights, bias first."
        if not names:
            changed = "It must call its own training loop, and finish an update within --seconds."
        return PerceptronError(f"{self.name} updated no weights{which}. {changed} {error}".strip())

    def _groups(self, weights: str) -> list[list[_Variable]]:
        """The sets of variables that could be the weights: those that change together."""
        if weights:
            names = [name.strip() for name in weights.split(",")]
            named = {variable.name: variable for variable in reversed(self._variables)}
            if missing := [name for name in names if name not in named]:
                raise self._no_weights([], f" called {', '.join(missing)}")
            return [[named[name] for name in names]]
        vectors = [v for v in self._variables if v.size > 1 and v.adds]
        scalars = [v for v in self._variables if v.size == 1 and v.adds]
        # A sum of gradients is set afresh more often than the weights that it is added to.
        vectors = [
            v for v in vectors if v.starts <= min(o.starts for o in vectors if o.size == v.size) + 3
        ]

        def with_scalars(leader: _Variable) -> list[_Variable]:
            beside = [v for v in scalars if v is not leader and self._is_beside(v, leader)]
            return [*beside, leader]

        groups = [with_scalars(vector) for vector in vectors]
        for scalar in sorted(scalars, key=lambda variable: variable.starts):
            if not any(scalar in group for group in groups) and len(with_scalars(scalar)) > 1:
                groups.append(sorted(with_scalars(scalar), key=lambda v: (len(v.name), v.name)))
        return groups or [with_scalars(v) for v in self._variables if v.size > 1]

    def _is_beside(self, scalar: _Variable, leader: _Variable) -> bool:
        """Whether it is first assigned in the same turn of a loop, and is kept just as long."""
        parts = self._part_loops([leader])
        first, other = (_moment(variable.changes[0], parts) for variable in (scalar, leader))
        turns = {_moment(change, parts) for change in leader.changes}
        return scalar.starts <= leader.starts and (first == other or first in turns)

    def _part_loops(self, group: Sequence[_Variable]) -> set[int]:
        """The loops that go through the weights one by one, within a single update."""
        sites = {change["site"] for variable in group for change in variable.changes}
        return {loop for site in sites for loop in self._sites[site]["part_loops"]}

    def _trails(self, group: list[_Variable]) -> list[_Trail]:
        parts = self._part_loops(group)
        changes = [(change, place) for place, v in enumerate(group) for change in v.changes]
        updates: list[list[tuple[dict[str, Any], int]]] = []
        moment = None
        written: set[tuple[int, str]] = set()
        for change, place in sorted(changes, key=lambda pair: pair[0]["time"]):
            write = (change["site"], repr(change["turns"]))
            if _moment(change, parts) != moment or write in written:
                updates.append([])
                moment, written = _moment(change, parts), set()
            written.add(write)
            updates[-1].append((change, place))
        # The program may have ended in the middle of an update.
        running = set(self._found["turns"])
        is_cut_short = bool(moment and running & set(moment))
        if moment and running >= set(moment):
            updates.pop()

        starts = [n for n, update in enumerate(updates) if any("start" in c for c, _ in update)]
        now, trails = [variable.changes[0]["start"] for variable in group], []
        for first, last in pairwise([*starts, len(updates)]):
            for change, place in reversed(updates[first]):
                now[place] = change.get("start", now[place])
            lines = [[0] * len(values) for values in now]
            states, line_rows = [np.concatenate(now)], [np.concatenate(lines).tolist()]
            for update in updates[first:last]:
                for change, place in update:
                    line = self._sites[change["site"]]["line"]
                    moves = zip(now[place], change["after"], lines[place], strict=False)
                    lines[place] = [
                        line if old != new or not was else was for old, new, was in moves
                    ]
                    now[place] = change["after"]
                if not np.array_equal(state := np.concatenate(now), states[-1]):
                    states.append(state)
                    line_rows.append(np.concatenate(lines).tolist())
            opening = next(change for change, _ in updates[first] if "start" in change)
            site, seen = self._sites[opening["site"]], opening.get("seen", [])
            if len({len(state) for state in states}) == 1 and len(states) > 1:
                cut = is_cut_short and last == len(updates)
                trails.append(_Trail(group, np.array(states), line_rows, site, seen, cut))
        return trails

    def _run(self, trail: _Trail, rows: Floats, vectors: int, named: str) -> UserRun | None:
        """The trail with the bias first, if it has the right size for the rows."""
        values, lines, width = trail.values, np.array(trail.lines), rows.shape[1]
        names = [variable.name for variable in trail.variables]
        has_bias = values.shape[1] == vectors * (width + 1)
        places = np.arange(values.shape[1])
        if values.shape[1] == vectors * width:
            fixed = [each for each in trail.seen if _BIAS_NAME.fullmatch(each["name"])]
            bias = next(
                (
                    e["rows"][0][0]
                    for e in fixed
                    if np.size(e["rows"]) == 1 and e["name"] not in names
                ),
                0,
            )
            values = np.insert(values, places[::width], bias, axis=1)
            lines = np.insert(lines, places[::width], 0, axis=1)
            has_bias = bool(bias)
        elif not has_bias:
            return None
        elif len(names) == 1 or not named:
            # The bias is whichever number makes the most steps multiples of rows.
            one_each = len(names) == len(places)
            firsts = (
                sorted(places, key=lambda p: not _BIAS_NAME.fullmatch(names[p]))
                if one_each
                else [0, width]
            )
            if len(names) > 1 and not one_each:
                firsts = [0]
            orders = [np.array([first, *np.delete(places[: width + 1], first)]) for first in firsts]
            order = max(orders, key=lambda order: _row_share(values[:, order], rows))
            names = [names[place] for place in order] if one_each else names
            order = np.concatenate([order + n * (width + 1) for n in range(vectors)])
            values, lines = values[:, order], lines[:, order]
        ending = self._found["ending"]
        return UserRun(
            values,
            lines,
            tuple(names),
            has_bias,
            recorded=True,
            ending="finished" if ending == "stopped" and not trail.is_cut_short else ending,
            error=self._found["error"] if ending == "crashed" else "",
            source=tuple(self._found["sources"][trail.site["file"]]),
        )


def _moment(change: dict[str, Any], part_loops: set[int]) -> tuple[int, ...]:
    return tuple(turn for loop, turn in change["turns"] if loop not in part_loops)


def _dense(dataset: Dataset) -> Floats:
    values: Any = dataset.features.values
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, float)


def _row_share(weights: Floats, rows: Floats) -> float:
    """The share of the first steps that are multiples of a row. The bias, if any, comes first."""
    width = rows.shape[1]
    with np.errstate(all="ignore"):
        steps = np.diff(weights[: _STEPS_TRIED + 1, : width + 1], axis=0)
        if steps.shape[1] > width and steps[:, 0].any():
            rows = np.insert(rows, 0, 1, axis=1)
        steps = steps[:, -rows.shape[1] :]
        lengths = np.outer(np.linalg.norm(steps, axis=1), np.linalg.norm(rows, axis=1))
        return float((np.abs(steps @ rows.T) / lengths > 1 - 1e-9).any(axis=1).mean())


def _fit(trail: _Trail, table: Floats) -> float:
    """How well the steps follow a table's rows, wherever the bias is."""
    rows, values = table[:, :-1], trail.values
    readings = [values, np.roll(values, 1, axis=1)]
    if values.shape[1] > rows.shape[1] > 1:  # Any single number is a multiple of any other.
        readings += [values[:, 1:], values[:, :-1]]
    return max(_row_share(reading, rows) for reading in readings)


def _data(trail: _Trail) -> dict[str, Floats]:
    """The likeliest tables by name, each with a last column of 0 and 1 for the class.

    Those that the training loop names come first, and then those of the nearest function.
    """
    ranked: dict[bytes, tuple[tuple[float, ...], str, Floats]] = {}
    for sources, rows, labels in _labelled_tables(trail):
        is_ones = (np.abs(rows) == 1).all(axis=0) & (rows == rows[0]).all(axis=0)
        rows = rows[:, ~is_ones]
        if rows.shape[1] and trail.values.shape[1] - rows.shape[1] in (0, 1):
            table = np.column_stack([rows, labels == labels.max()])
            rank: tuple[float, ...] = (
                -fit if (fit := _fit(trail, table)) > 0.5 else 0,
                sum(each["name"] not in trail.site["nearby"] for each in sources) / len(sources),
                max(each["depth"] for each in sources),
                any(each["varies"] for each in sources),
            )
            entry = (rank, " with ".join(each["name"] for each in sources), table)
            key = table[np.lexsort(table.T)].tobytes()
            ranked[key] = min(ranked.get(key, entry), entry, key=lambda each: each[0])
    best = min((rank for rank, _, _ in ranked.values()), default=None)
    return {name: table for rank, name, table in ranked.values() if rank == best}


def _labelled_tables(trail: _Trail) -> Iterator[tuple[list[dict[str, Any]], Floats, Floats]]:
    own = {variable.name for variable in trail.variables}
    tables = [(each, np.array(each["rows"])) for each in trail.seen if each["name"] not in own]
    tables = [(each, table) for each, table in tables if table.size and np.isfinite(table).all()]
    for each, table in tables:
        ends = [end for end in (-1, 0) if len(np.unique(table[:, end])) == 2]
        if table.shape[1] == 1 and ends:  # The labels, beside a list for each feature.
            lists = [
                other
                for other, column in sorted(tables, key=lambda pair: pair[0]["name"])
                if column.shape == table.shape and other is not each and not other["varies"]
                if other["depth"] == each["depth"]
            ]
            if len(lists) > 1:
                yield [*lists, each], np.hstack([other["rows"] for other in lists]), table[:, 0]
        if table.shape[1] > 1 and ends:
            yield [each], np.delete(table, ends[0], axis=1), table[:, ends[0]]
        if table.shape[1] > 1 or (not ends and each["name"] in trail.site["nearby"]):
            for other, labels in tables:
                if labels.shape == (len(table), 1) and len(np.unique(labels)) == 2:
                    yield [each, other], table, labels[:, 0]

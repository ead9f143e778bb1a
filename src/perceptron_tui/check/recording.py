"""Finding the weights, the updates and the data in what the recorder wrote down."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.check.replay import UserRun
from perceptron_tui.check.steps import inputs_of, likeness_to_updates
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.errors import Choice, PerceptronError, Question

_BIAS = re.compile(r"(.*\.)?_?(b|bias|w_?0)_?", re.IGNORECASE)
Entry = dict[str, Any]
_Update = list[tuple[Entry, int]]
"""The changes of one update, each with its variable's index."""


class _Variable:
    def __init__(self, changes: list[Entry], all_sites: list[Entry]) -> None:
        sites = [all_sites[change["site"]] for change in changes]
        self.name, self.changes, self.size = sites[0]["name"], changes, len(changes[0]["after"])
        self.starts = sum("start" in change for change in changes)
        """How many times it was set afresh, as weights are before each run."""
        self.adds = any(site["role"] != "overwrites" for site in sites)
        self.part_loops = {loop for site in sites for loop in site["part_loops"]}
        """The loops that go through its numbers one by one, within a single update."""


class _Seen(NamedTuple):
    """A number or a table that the program had when training began."""

    name: str
    rows: Floats
    depth: int
    """How many calls away from the update it is."""
    varies: bool
    is_nearby: bool
    """Whether the training loop names it."""


class _Trail(NamedTuple):
    """One run of some variables, before it is known which number is the bias."""

    run: UserRun
    seen: list[_Seen]


class Recording:
    def __init__(self, path: Path, found: Entry, weights: str = "") -> None:
        self.name, self._found, self._weights = path.name, found, weights
        self.source: tuple[str, ...] = tuple(next(iter(found["sources"].values())))
        self._variables = [_Variable(each, found["sites"]) for each in found["changes"].values()]

    def runs(self, dataset: Dataset | None, weights: str = "") -> list[UserRun]:
        """Each time that the program trained weights of the right size for the data."""
        dataset = self.dataset(weights) if dataset is None else dataset
        inputs, weights = inputs_of(dataset), weights or self._weights
        vectors = len(dataset.classes) if dataset.is_multiclass else 1
        groups = self._groups(weights)
        trails = [trail for group in groups for trail in self._trails(group)]
        found = {run: t for t in trails if (run := _bias_first(t, inputs, vectors, bool(weights)))}
        if not found:
            raise self._no_weights(groups, f" that fit data with {dataset.features.count} features")
        names = dict.fromkeys(",".join(run.weights_from) for run in found)
        likely = {run.weights_from for run in found if likeness_to_updates(run, inputs)}
        if not (likely or weights or (len(names) == 1 and all(run.has_bias for run in found))):
            way_out = f"Give {' or '.join(f'--weights {name}' for name in names)}."
            choices = [Choice(name, {"weights": name}) for name in names]
            raise Question(f"Which variables of {self.name} are the weights?", way_out, choices, [])
        runs = [run for run in found if run.weights_from in likely or not likely]
        labelled = _sorted_rows(np.column_stack([inputs[:, 1:], dataset.codes]))
        runs.sort(key=lambda run: labelled not in map(_sorted_rows, _data(found[run]).values()))
        # A function and its caller may each have a variable for the same weights.
        distinct: dict[bytes, UserRun] = {}
        for run in runs:
            distinct.setdefault(run.weights[[0, -1]].tobytes(), run)
        return list(distinct.values())

    def dataset(self, weights: str = "") -> Dataset:
        """The rows that the first run was trained on."""
        groups = self._groups(weights or self._weights)
        if not (trails := [trail for group in groups for trail in self._trails(group)[:1]]):
            raise self._no_weights(groups)
        if not (found := [(trail, tables) for trail in trails if (tables := _data(trail))]):
            raise PerceptronError(
                f"No table of up to 20,000 rows in two classes was found among the variables of "
                f"{self.name}. Name the data's FILE, or give --example NAME."
            )
        _, tables = max(found, key=lambda pair: any(_fit(pair[0], t) for t in pair[1].values()))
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
        updates = (site for site in self._found["sites"] if site["role"] == "adds")
        if idle := [
            site["line"] for site in updates if site["variable"] not in self._found["changes"]
        ]:
            changed += (
                f" Line {idle[0]} never changed anything. If the weights start at 0, a test such "
                "as y * score < 0 is never true: use <= 0."
            )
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

        def with_scalars(leader: _Variable) -> list[_Variable]:
            """Those that are first assigned in one of its turns, and are kept just as long."""
            turns = {_moment(change, leader.part_loops) for change in leader.changes}
            kept = (v for v in scalars if v is not leader and v.starts <= leader.starts)
            return [*(v for v in kept if _moment(v.changes[0], leader.part_loops) in turns), leader]

        # A sum of gradients is set afresh more often than the weights that it is added to.
        fewest = {v.size: v.starts for v in sorted(vectors, key=lambda v: -v.starts)}
        groups = [with_scalars(v) for v in vectors if v.starts <= fewest[v.size] + 3]
        for scalar in sorted(scalars, key=lambda variable: variable.starts):
            if not any(scalar in group for group in groups) and len(with_scalars(scalar)) > 1:
                groups.append(sorted(with_scalars(scalar), key=lambda v: (len(v.name), v.name)))
        return groups or [with_scalars(v) for v in self._variables if v.size > 1]

    def _trails(self, group: list[_Variable]) -> list[_Trail]:
        """Setting any of the variables afresh starts another run."""
        updates, is_cut_short = _updates(group, set(self._found["turns"]))
        sites, names = self._found["sites"], tuple(variable.name for variable in group)
        firsts = [n for n, update in enumerate(updates) if any("start" in c for c, _ in update)]
        now, trails = [variable.changes[0]["start"] for variable in group], []
        for first, last in pairwise([*firsts, len(updates)]):
            for change, index in reversed(updates[first]):
                now[index] = change.get("start", now[index])
            lines = [np.zeros(len(values), int) for values in now]
            states = [(np.concatenate(now), np.concatenate(lines))]
            for update in updates[first:last]:
                for change, index in update:
                    moved = np.not_equal(now[index], change["after"]) | (lines[index] == 0)
                    lines[index][moved] = sites[change["site"]]["line"]
                    now[index] = change["after"]
                if not np.array_equal(np.concatenate(now), states[-1][0]):
                    states.append((np.concatenate(now), np.concatenate(lines)))
            weights, changed_on = map(np.array, zip(*states, strict=True))
            run = UserRun(weights, changed_on, names, recorded=True)
            opening = next(change for change, _ in updates[first] if "start" in change)
            trails.append(self._trail(run, opening, is_cut_short and last == len(updates)))
        return [trail for trail in trails if len(trail.run.weights) > 1]

    def _trail(self, run: UserRun, opening: Entry, is_cut_short: bool) -> _Trail:
        site, ending = self._found["sites"][opening["site"]], self._found["ending"]
        run = replace(run, source=tuple(self._found["sources"][site["file"]]))
        if ending == "crashed" or is_cut_short:
            run = replace(run, ending=ending, error=self._found["error"] * (ending == "crashed"))
        seen = [
            _Seen(name, np.array(rows), depth, varies, name in site["nearby"])
            for name, rows, depth, varies in opening["seen"]
            if name not in run.weights_from and np.size(rows) and np.isfinite(rows).all()
        ]
        return _Trail(run, seen)


def _moment(change: Entry, part_loops: set[int]) -> tuple[int, ...]:
    return tuple(turn for loop, turn in change["turns"] if loop not in part_loops)


def _updates(group: list[_Variable], running: set[int]) -> tuple[list[_Update], bool]:
    """The updates, and whether training was still under way when the program ended."""
    part_loops = {loop for variable in group for loop in variable.part_loops}
    changes = [(change, index) for index, v in enumerate(group) for change in v.changes]
    updates: list[_Update] = []
    moment, written = None, set[tuple[int, str]]()
    for change, index in sorted(changes, key=lambda pair: pair[0]["time"]):
        write = change["site"], repr(change["turns"])
        if _moment(change, part_loops) != moment or write in written:
            updates.append([])
            moment, written = _moment(change, part_loops), set()
        written.add(write)
        updates[-1].append((change, index))
    if moment and running >= set(moment):  # The program ended in the middle of an update.
        updates.pop()
    return updates, bool(moment and running & set(moment))


def _bias_first(trail: _Trail, inputs: Floats, vectors: int, is_named: bool) -> UserRun | None:
    """The trail's run, if it has the right size for the inputs."""
    run, size = trail.run, inputs.shape[1]
    names, count = run.weights_from, run.weights.shape[1]
    if count == vectors * (size - 1):  # There is no bias, or one that never changes.
        fixed = (s.rows.item() for s in trail.seen if s.rows.size == 1 and _BIAS.fullmatch(s.name))
        bias, at = next(fixed, 0), np.arange(0, count, size - 1)
        weights, lines = np.insert(run.weights, at, bias, 1), np.insert(run.lines, at, 0, 1)
        return replace(run, weights=weights, lines=lines, has_bias=bool(bias))
    if count != vectors * size:
        return None

    def with_bias_at(index: int) -> UserRun:
        columns = np.arange(count).reshape(vectors, size)
        order = np.column_stack([columns[:, index], np.delete(columns, index, axis=1)]).ravel()
        moved = replace(run, weights=run.weights[:, order], lines=run.lines[:, order])
        return replace(moved, weights_from=tuple(names[i] for i in order)) if is_apart else moved

    # The bias is whichever number makes the most steps multiples of rows.
    is_apart, indices = len(names) == count, [0, size - 1] if len(names) == 1 else [0]
    if is_apart and not is_named:
        indices = sorted(range(size), key=lambda index: not _BIAS.fullmatch(names[index]))
    return max(map(with_bias_at, indices), key=lambda run: likeness_to_updates(run, inputs))


def _fit(trail: _Trail, table: Floats) -> float:
    """How well the steps follow a table's rows."""
    inputs = np.insert(table[:, :-1], 0, 1, axis=1)
    run = _bias_first(trail, inputs, 1, is_named=False)
    if run and not np.ptp(run.weights[:, 0]):
        run = replace(run, has_bias=False)  # A bias that stands still says nothing of the rows.
    return likeness_to_updates(run, inputs) if run else 0


def _sorted_rows(table: Floats) -> bytes:
    return table[np.lexsort(table.T)].tobytes()


def _data(trail: _Trail) -> dict[str, Floats]:
    """The likeliest tables by name, each with a last column of 0 and 1 for the class.

    Those that the training loop names come first, and then those of the nearest function.
    """
    found = []
    for sources, rows, labels in _labelled_tables(trail.seen):
        rows = rows[:, ~((rows == 1).all(axis=0) | (rows == -1).all(axis=0))]  # The bias's input.
        if rows.shape[1] and trail.run.weights.shape[1] - rows.shape[1] in (0, 1):
            table = np.column_stack([rows, labels == labels.max()])
            rank = (
                -_fit(trail, table),
                np.mean([not each.is_nearby for each in sources]),
                max(each.depth for each in sources),
                any(each.varies for each in sources),
            )
            found.append((rank, " with ".join(each.name for each in sources), table))
    found.sort(key=lambda each: each[0])
    best: dict[bytes, tuple[str, Floats]] = {}
    for rank, name, table in found:
        if rank == found[0][0]:
            best.setdefault(_sorted_rows(table), (name, table))
    return dict(best.values())


def _labelled_tables(seen: list[_Seen]) -> Iterator[tuple[list[_Seen], Floats, Floats]]:
    """The variables that may make up the data, with its features and its labels."""
    for each in seen:
        table, is_a_list = each.rows, each.rows.shape[1] == 1
        ends = [end for end in (-1, 0) if len(np.unique(table[:, end])) == 2]
        lists = [s for s in seen if s.rows.shape == (len(table), 1) and s is not each]
        if is_a_list and ends:  # The labels, beside a list for each feature.
            features = sorted(s for s in lists if s.depth == each.depth and not s.varies)
            if len(features) > 1:
                yield [*features, each], np.hstack([s.rows for s in features]), table[:, 0]
        elif ends:
            yield [each], np.delete(table, ends[0], axis=1), table[:, ends[0]]
        if not is_a_list or (each.is_nearby and not ends):
            labels = (s for s in lists if len(np.unique(s.rows)) == 2)
            yield from (([each, s], table, s.rows[:, 0]) for s in labels)

"""Finding the weights, the updates and the data in what the recorder wrote down."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.check.steps import inputs_of, likeness_to_updates
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.errors import Choice, PerceptronError, Question

_BIAS_NAME = re.compile(r"(.*\.)?_?(b|bias|w_?0)_?", re.IGNORECASE)
Entry = dict[str, Any]


class _Variable:
    def __init__(self, changes: list[Entry], all_sites: list[Entry]) -> None:
        sites = [all_sites[change["site"]] for change in changes]
        self.name, self.changes, self.size = sites[0]["name"], changes, len(changes[0]["after"])
        self.starts = sum("start" in change for change in changes)
        """How many times it was set afresh, as weights are before each run."""
        self.adds = any(site["role"] != "overwrites" for site in sites)
        self.part_loops = {loop for site in sites for loop in site["part_loops"]}
        """The loops that go through its numbers one by one, within a single update."""


class _Trail(NamedTuple):
    """One run of some variables, before it is known which number is the bias."""

    run: UserRun
    seen: list[Entry]
    """The program's other variables at the start."""
    nearby: list[str]
    """The names that the training loop uses."""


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
        groups, found = self._groups(weights), list[list[tuple[_Trail, UserRun]]]()
        for group in groups:
            in_order = bool(weights) and len(group) > 1
            runs = [(t, _bias_first(t, inputs, vectors, in_order)) for t in self._trails(group)]
            found += filter(None, [[(trail, run) for trail, run in runs if run]])
        if not found:
            raise self._no_weights(groups, f" that fit data with {dataset.features.count} features")
        likely = [
            runs for runs in found if any(likeness_to_updates(run, inputs) for _, run in runs)
        ]
        if not (likely or weights or (len(found) == 1 and found[0][0][1].has_bias)):
            names = dict.fromkeys(",".join(runs[0][1].weights_from) for runs in found)
            way_out = f"Give {' or '.join(f'--weights {name}' for name in names)}."
            choices = [Choice(name, {"weights": name}) for name in names]
            raise Question(f"Which variables of {self.name} are the weights?", way_out, choices, [])
        labelled = _sorted_rows(np.column_stack([inputs[:, 1:], dataset.codes]))
        pairs = [pair for runs in likely or found for pair in runs]
        pairs.sort(key=lambda pair: labelled not in map(_sorted_rows, _data(pair[0]).values()))
        # A function and its caller may each have a variable for the same weights.
        distinct: dict[bytes, UserRun] = {}
        for _, run in pairs:
            distinct.setdefault(run.weights[[0, -1]].tobytes(), run)
        return list(distinct.values())

    def dataset(self, weights: str = "") -> Dataset:
        """The rows that the first run was trained on."""
        groups = self._groups(weights or self._weights)
        if not (trails := [trail for group in groups for trail in self._trails(group)[:1]]):
            raise self._no_weights(groups)
        if not (found := [(trail, tables) for trail in trails if (tables := _data(trail))]):
            raise PerceptronError(
                f"No table of rows in two classes was found among the variables of {self.name}. "
                "Name the data's FILE, or give --example NAME."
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
            others = [v for v in scalars if v is not leader and v.starts <= leader.starts]
            return [v for v in others if _moment(v.changes[0], leader.part_loops) in turns] + [
                leader
            ]

        # A sum of gradients is set afresh more often than the weights that it is added to.
        kept = [
            v for v in vectors if all(v.starts <= o.starts + 3 for o in vectors if o.size == v.size)
        ]
        groups = [with_scalars(vector) for vector in kept]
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
            opening = next(change for change, _ in updates[first] if "start" in change)
            site, ending = sites[opening["site"]], self._found["ending"]
            if ending == "stopped" and not (is_cut_short and last == len(updates)):
                ending = "finished"
            error = self._found["error"] if ending == "crashed" else ""
            source = tuple(self._found["sources"][site["file"]])
            weights, changed_on = map(np.array, zip(*states, strict=True))
            run = UserRun(weights, changed_on, names, True, True, ending, error, source)
            trails.append(_Trail(run, opening["seen"], site["nearby"]))
        return [trail for trail in trails if len(trail.run.weights) > 1]


def _moment(change: Entry, part_loops: set[int]) -> tuple[int, ...]:
    return tuple(turn for loop, turn in change["turns"] if loop not in part_loops)


def _updates(
    group: list[_Variable], running: set[int]
) -> tuple[list[list[tuple[Entry, int]]], bool]:
    """Each update's changes, with their variables' indices, and whether training was under way."""
    part_loops = {loop for variable in group for loop in variable.part_loops}
    changes = [(change, index) for index, v in enumerate(group) for change in v.changes]
    updates: list[list[tuple[Entry, int]]] = []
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


def _bias_first(trail: _Trail, inputs: Floats, vectors: int, in_order: bool) -> UserRun | None:
    """The trail's run, if it has the right size for the inputs."""
    run, size = trail.run, inputs.shape[1]
    names, count = run.weights_from, run.weights.shape[1]
    if count == vectors * (size - 1):  # There is no bias, or one that never changes.
        named = (
            e for e in trail.seen if _BIAS_NAME.fullmatch(e["name"]) and e["name"] not in names
        )
        bias = next((each["rows"][0][0] for each in named if np.size(each["rows"]) == 1), 0)
        at = np.arange(0, count, size - 1)
        weights, lines = np.insert(run.weights, at, bias, 1), np.insert(run.lines, at, 0, 1)
        return replace(run, weights=weights, lines=lines, has_bias=bool(bias))
    if count != vectors * size:
        return None
    # The bias is whichever number makes the most steps multiples of rows.
    biases = [0, size - 1] if len(names) == 1 else [0]
    if len(names) == count == size and not in_order:
        biases = sorted(range(size), key=lambda index: not _BIAS_NAME.fullmatch(names[index]))
    runs = []
    for bias in biases:
        columns = np.arange(count).reshape(vectors, size)
        order = np.column_stack([columns[:, bias], np.delete(columns, bias, axis=1)]).ravel()
        labels = tuple(names[index] for index in order) if len(names) == count else names
        runs.append(
            replace(
                run, weights=run.weights[:, order], lines=run.lines[:, order], weights_from=labels
            )
        )
    return max(runs, key=lambda run: likeness_to_updates(run, inputs))


def _fit(trail: _Trail, table: Floats) -> float:
    """How well the steps follow a table's rows."""
    inputs = np.insert(table[:, :-1], 0, 1, axis=1)
    run = _bias_first(trail, inputs, 1, in_order=False)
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
    for sources, rows, labels in _labelled_tables(trail):
        rows = rows[:, ~((rows == 1).all(axis=0) | (rows == -1).all(axis=0))]  # The bias's input.
        if rows.shape[1] and trail.run.weights.shape[1] - rows.shape[1] in (0, 1):
            table = np.column_stack([rows, labels == labels.max()])
            rank = (
                -_fit(trail, table),
                sum(each["name"] not in trail.nearby for each in sources) / len(sources),
                max(each["depth"] for each in sources),
                any(each["varies"] for each in sources),
            )
            found.append((rank, " with ".join(each["name"] for each in sources), table))
    best = min((rank for rank, _, _ in found), default=None)
    return dict(
        {_sorted_rows(t): (name, t) for rank, name, t in found[::-1] if rank == best}.values()
    )


def _labelled_tables(trail: _Trail) -> Iterator[tuple[list[Entry], Floats, Floats]]:
    """The variables that may make up the data, with its features and its labels."""
    tables = [
        (e, np.array(e["rows"])) for e in trail.seen if e["name"] not in trail.run.weights_from
    ]
    tables = [(each, table) for each, table in tables if table.size and np.isfinite(table).all()]
    lists = sorted((pair for pair in tables if pair[1].shape[1] == 1), key=lambda p: p[0]["name"])
    for each, table in tables:
        ends = [end for end in (-1, 0) if len(np.unique(table[:, end])) == 2]
        beside = [(other, column) for other, column in lists if len(column) == len(table)]
        if table.shape[1] == 1 and ends:  # The labels, beside a list for each feature.
            features = [
                o
                for o, _ in beside
                if o is not each and o["depth"] == each["depth"] and not o["varies"]
            ]
            if len(features) > 1:
                yield [*features, each], np.hstack([o["rows"] for o in features]), table[:, 0]
        elif ends:
            yield [each], np.delete(table, ends[0], axis=1), table[:, ends[0]]
        if table.shape[1] > 1 or (not ends and each["name"] in trail.nearby):
            for other, labels in beside:
                if len(np.unique(labels)) == 2:
                    yield [each, other], table, labels[:, 0]

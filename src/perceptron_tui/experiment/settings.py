"""All the options of a run, both as they were typed and as the values that they stand for."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from perceptron_tui.data.options import DATA_OPTIONS, DataOptions
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.engine.limits import LIMIT_OPTIONS, Limits
from perceptron_tui.errors import PerceptronError
from perceptron_tui.options import ON, exact_number, flag, option, options_of
from perceptron_tui.rules.options import (
    MODEL_WEIGHTS,
    RULE_OPTIONS,
    FloatWeights,
    Rule,
    defaults_under,
    rule_named,
)
from perceptron_tui.text import clipped

_ALTERNATIVES = (("split", "test", "give the test rows"), ("cutoff", "recall", "set the cutoff"))


@dataclass(frozen=True)
class Settings:
    given: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each option as it was typed, even at its default."""
    data: DataOptions = field(default_factory=DataOptions)
    rule: Rule = field(default_factory=Rule)
    limits: Limits = field(default_factory=Limits)
    # fmt: off
    test: str | None = option(
        "Rows", "FILE", "A file of test rows, which are never trained on.", unset="none")
    steady: bool = option(
        "Common options", "", "Standardize, shuffle and average: for classes that overlap.", False)
    split: Fraction | None = option(
        "Common options", "F", "Use this fraction of each class as test rows.",
        common=True, unset="none")
    integers: int | None = option(
        "Rows", "K", "With --random: distinct points of whole numbers from -K to K.",
        kind=int, unset="none")
    cutoff: Fraction | None = option(
        "Conventions", "C", "Predict positive above this score. It changes no training.",
        unset="none")
    recall: Fraction | None = option(
        "Conventions", "R", "Choose the cutoff that finds this share of positive training rows.",
        unset="none")
    # fmt: on

    @staticmethod
    def parse(texts: Mapping[str, str], start: object = None) -> "Settings":
        """If `start` is a model's FloatWeights, then `--start model` stands for them."""
        given = {name: text for name in OPTIONS if (text := texts.get(name, "").strip())}
        implied = steady_rule(given) if "steady" in given else {}
        groups: dict[str, dict[str, Any]] = {"data": {}, "rule": {}, "limits": {}, "test": {}}
        for name, text in (implied | given).items():
            groups[OPTIONS[name].group][name] = OPTIONS[name].parse(text)
        data, rule, limits, own = groups.values()
        if given.get("kernel") == "poly" and "degree" in given:
            rule["degree"] = data.pop("degree")
        if isinstance(start, FloatWeights) and given.get("start") == MODEL_WEIGHTS:
            rule["start"] = start
        for first, second, job in _ALTERNATIVES:
            if first in given and second in given:
                raise PerceptronError(f"--{first} and --{second} each {job}. Choose one.")
        own |= {name: _share(name, given[name]) for name in ("split", "recall") if name in given}
        if "cutoff" in given:
            own["cutoff"] = exact_number("--cutoff", given["cutoff"])
        return Settings(given, DataOptions(**data), Rule(**rule), Limits(**limits), **own)

    @staticmethod
    def of(rule: Rule) -> "Settings":
        """The settings for a Rule from Python. Options at their defaults count as not given."""
        return Settings.parse(Settings(rule.as_typed()).texts, rule.start)

    def changed(self, changes: Mapping[str, str]) -> "Settings":
        """With some options changed. An empty text clears an option."""
        return Settings.parse({**self.given, **changes}, self.rule.start)

    def reseeded(self, seed: int) -> "Settings":
        return replace(self, given={**self.given, "seed": str(seed)}, rule=self.rule.reseeded(seed))

    @property
    def texts(self) -> dict[str, str]:
        """The options that are not at their defaults."""
        overruled = steady_rule(self.given) if self.steady else {}
        return {
            name: text
            for name, text in self.given.items()
            if text != self.default(name) or name in overruled
        }

    def default(self, name: str) -> str:
        return default_among(self.given, name)

    def with_transform(self, transform: Preprocessor) -> "Settings":
        """With the options that made a Dataset's features."""
        changes = {
            "standardize": ON if transform.means else "",
            "unscaled": transform.unscaled or "",
        }
        if self.rule.kernel != "poly":
            changes["degree"] = str(transform.degree)
        elif transform.degree > 1:
            raise PerceptronError("With the poly kernel, the app needs a Dataset of degree 1.")
        return self.changed(changes)

    def portable(self) -> "Settings":
        """The same settings with absolute paths, so that they work from any folder."""
        return self.changed({name: str(path.absolute()) for name, path in self.files.items()})

    @property
    def files(self) -> dict[str, Path]:
        """The other files that the options name."""
        names = (name for name in self.given if OPTIONS[name].metavar == "FILE")
        return {name: Path(self.given[name]).expanduser() for name in names}

    def for_another_file(self) -> "Settings":
        """Only the options that mean the same whatever the data."""
        general = {*RULE_OPTIONS, *LIMIT_OPTIONS}
        general -= {"start", "first_row", "order_file", "kernel", "offset", "gamma"}
        return Settings.parse({name: text for name, text in self.texts.items() if name in general})

    def unused_by(self, command: str, used: Collection[str]) -> list[str]:
        """A notice of the given options that a command ignores, since it reads only `used`."""
        if self.split and "split" in used:
            used = {*used, "seed"}
        flags = [flag(name) for name in self.given if name not in used]
        verb = "has" if len(flags) == 1 else "have"
        return [f"{', '.join(flags)} {verb} no effect on {command}."] if flags else []

    @property
    def arguments(self) -> list[str]:
        words = []
        for name, text in self.texts.items():
            words += [OPTIONS[name].flag, text] if OPTIONS[name].metavar else [OPTIONS[name].flag]
        return words

    def command_line(self, file: Sequence[str]) -> str:
        """The shell command that opens the app on this run."""
        return shlex.join(["perceptron-tui", *file, *self.arguments])


OPTIONS = RULE_OPTIONS | LIMIT_OPTIONS | DATA_OPTIONS | options_of(Settings, "test")


def default_among(texts: Mapping[str, str], name: str) -> str:
    """An option's default, which can depend on the rule and the kernel that are given."""
    default = defaults_under(texts.get("rule"), texts.get("kernel")).get(name)
    if default is None and name not in RULE_OPTIONS:
        return OPTIONS[name].default
    return "" if default is None or default is False else str(default)


def _share(name: str, text: str) -> Fraction:
    """Read --split or --recall, as a fraction or a percentage. Only a recall may be 1."""
    share = exact_number(flag(name), text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if 0 < share < 1 or (share == 1 and name == "recall"):
        return share
    wanted = "above 0 and up to 1" if name == "recall" else "between 0 and 1"
    raise PerceptronError(
        f"--{name} needs a fraction {wanted}, such as 0.25, not '{clipped(text)}'."
    )


def steady_rule(given: Mapping[str, str]) -> dict[str, str]:
    """The part of --steady that does not depend on the data or clash with the given options."""
    update_rule, options = rule_named(given.get("rule")), {"keep": "average", "missing": "fill"}
    if not (update_rule.sums_an_epoch or given.keys() & {"order_file", "first_row"}):
        options["order"] = "shuffle"
    # Where an update ends the epoch, a few epochs would be only a few updates.
    short_epochs = given.get("order") in ("restart", "random-wrong")
    if not (short_epochs or "max_epochs" in given):
        options["epochs"] = "500" if update_rule.sums_an_epoch else "20"
    return options

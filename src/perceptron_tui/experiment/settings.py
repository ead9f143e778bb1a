"""The data and rule options, declared once for the commands, the dialog and the saved state."""

import csv
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from perceptron_tui.data import options as data_options
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.engine.limits import DEFAULT_MAX_UPDATES, Limits
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.steady import steady_rule
from perceptron_tui.options import exact_number
from perceptron_tui.rules import options as rule_options
from perceptron_tui.rules.options import Rule, defaults_under
from perceptron_tui.text import clipped

ON = "yes"
"""The value of a flag that is set."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True)))


def _share(text: str) -> Fraction:
    share = exact_number("--split", text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 < share < 1:
        raise PerceptronError(
            f"--split needs a share between 0 and 1, such as 0.25, not '{clipped(text)}'."
        )
    return share


@dataclass(frozen=True)
class Option:
    name: str
    group: str
    """data, rule, limits or test."""
    metavar: str
    """Empty for a flag."""
    help: str
    default: str = ""
    parse: Callable[[str], Any] = str
    common: bool = False
    """Whether the settings dialog shows it at once. The rest are folded away."""
    unset: str = "auto"
    """What the dialog shows while it has neither a value nor a default."""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def choices(self) -> Sequence[str]:
        return (rule_options.CHOICES | data_options.CHOICES).get(self.name, ())


# fmt: off
OPTIONS = {option.name: option for option in (
    Option("rate", "rule", "R", "An update adds R*y*x to w, and R*y to b.", "1", common=True),
    Option("start", "rule", "B,W1,...", "The first weights, bias first; each class's after a ;",
           common=True, unset="zeros"),
    Option("bias", "rule", "KIND", "none: no b. radius: b moves by R*y*max|x|^2.", "one",
           common=True),
    Option("tie", "rule", "RULE", "Books differ: a score of 0 is a mistake, or this class.",
           "mistake", common=True),
    Option("rule", "rule", "NAME", "The learning rule.", "perceptron", common=True),
    Option("threshold", "rule", "T", "Scores are compared with T.", "0"),
    Option("margin", "rule", "M", "A row is wrong when y*(score - T) is below M.", "0"),
    Option("order", "rule", "ORDER", "restart: an update ends the epoch.",
           "file", common=True),
    Option("seed", "rule", "N", "Chooses the shuffle and the split.", "0", int),
    Option("first_row", "rule", "N", "Each epoch starts at this row and wraps round.", "1", int),
    Option("keep", "rule", "WHICH", "What to report. best and vote take time in rows squared.",
           "last", common=True),
    Option("kernel", "rule", "KIND", "Train the dual form. poly: (C + x.z)^N. rbf: exp(-G|x-z|^2).",
           unset="none"),
    Option("offset", "rule", "C", "The polynomial kernel's C. Its N is --degree, 2 if not given.",
           unset="1"),
    Option("gamma", "rule", "G", "The RBF kernel's G; 1 / (features * variance) if not given."),
    Option("cap", "rule", "C", "The largest passive-aggressive step.", unset="none"),
    Option("decay", "rule", "K", "The rate is R*K / (K + t).", unset="none"),
    Option("decay_by", "rule", "WHAT", "What t counts in --decay.", "epoch"),
    Option("balance", "rule", "", "Weigh each row's step so that all classes count alike.",
           parse=bool),
    Option("order_file", "rule", "FILE", "Row numbers, in the order for every epoch.",
           unset="none"),
    Option("max_epochs", "limits", "N", "Stop after N epochs: 1000, or 10000 under random-wrong.",
           parse=int, common=True),
    Option("max_updates", "limits", "N", "Stop after N updates; 10000000 if not given.",
           parse=int, unset=str(DEFAULT_MAX_UPDATES)),
    Option("epochs", "limits", "N", "Exactly N epochs: no default limit, no early stop.",
           parse=int, unset="none"),
    Option("label", "data", "COL", "The label's column: its name, or its number from 1.",
           common=True),
    Option("features", "data", "COL,COL", "The columns to train on.", parse=_names, common=True),
    Option("positive", "data", "CLASS", "The positive class. Alone: that class against the rest.",
           common=True),
    Option("classes", "data", "A,B,...", "The classes to train on, or all.", parse=_names),
    Option("negative", "data", "CLASS", "The negative class."),
    Option("standardize", "data", "", "Scale each feature to zero mean and unit variance.",
           parse=bool, common=True),
    Option("degree", "data", "N", "Use every product of up to N features; or the poly kernel's N.",
           "1", int, common=True),
    Option("test", "test", "FILE", "Held-out rows, scored and never trained on.", unset="none"),
    Option("steady", "data", "", "Standardize, shuffle and average: for classes that overlap.",
           parse=bool),
    Option("split", "data", "F", "Hold out this share of each class, chosen by --seed.",
           parse=_share, common=True, unset="none"),
    Option("missing", "data", "WAY", "Rows with gaps: skip them all, or fill in the median.",
           "ask"),
    Option("categories", "data", "COL,COL", "Also treat these columns as categories.",
           parse=_names),
    Option("words", "data", "COL,COL", "Make a feature of each word in these columns.",
           parse=_names),
    Option("labels", "data", "FILE", "A second file that holds the labels, in the rows' order.",
           unset="none"),
    Option("separator", "data", "S", "What separates the cells, if it was detected wrongly."),
    Option("encoding", "data", "NAME", "The text's encoding, if it was detected wrongly."),
    Option("sheet", "data", "NAME", "The workbook's sheet: its name, or its number from 1."),
    Option("format", "data", "KIND", "Whether a file of bare numbers begins with its counts."),
    Option("decimal", "data", "MARK", "The decimal mark, where 1,234 could be read both ways."),
)}
# fmt: on


def default_among(texts: Mapping[str, str], name: str) -> str:
    """An option's default, which can depend on the rule and the kernel that are given."""
    defaults = defaults_under(texts.get("rule"), texts.get("kernel"))
    default = defaults.get(name, OPTIONS[name].default)
    return "" if default is None or default is False else str(default)


@dataclass(frozen=True)
class Settings:
    given: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each option as it was typed, even at its default."""
    data: DataOptions = field(default_factory=DataOptions)
    rule: Rule = field(default_factory=Rule)
    limits: Limits = field(default_factory=Limits)
    test: str | None = None
    split: Fraction | None = None

    @staticmethod
    def parse(texts: Mapping[str, str]) -> "Settings":
        given = {name: text for name in OPTIONS if (text := texts.get(name, "").strip())}
        groups: dict[str, dict[str, Any]] = {"data": {}, "rule": {}, "limits": {}, "test": {}}
        implied = steady_rule(given) if "steady" in given else {}
        for name, text in (implied | given).items():
            option = OPTIONS[name]
            try:
                groups[option.group][name] = option.parse(text)
            except PerceptronError:
                raise
            except ValueError as error:
                raise PerceptronError(
                    f"{option.flag} needs a whole number, not '{clipped(text)}'."
                ) from error
        if given.get("kernel") == "poly" and "degree" in given:
            groups["rule"]["degree"] = groups["data"].pop("degree")
        groups["data"].pop("steady", None)
        split = groups["data"].pop("split", None)
        if split and "test" in given:
            raise PerceptronError("--split and --test each give the held-out rows. Choose one.")
        data, limits = DataOptions(**groups["data"]), Limits(**groups["limits"])
        return Settings(given, data, Rule(**groups["rule"]), limits, given.get("test"), split)

    @staticmethod
    def of(given: Rule) -> "Settings":
        return Settings.parse(Settings.parse(given.as_typed()).texts)

    def changed(self, changes: Mapping[str, str]) -> "Settings":
        return Settings.parse({**self.given, **changes})

    def reseeded(self, seed: int) -> "Settings":
        return replace(self, given={**self.given, "seed": str(seed)}, rule=self.rule.reseeded(seed))

    @property
    def texts(self) -> dict[str, str]:
        """The options that are not at their defaults."""
        overruled = steady_rule(self.given) if "steady" in self.given else {}
        return {
            name: text
            for name, text in self.given.items()
            if text != self.default(name) or name in overruled
        }

    def default(self, name: str) -> str:
        return default_among(self.given, name)

    def with_transform(self, transform: Preprocessor) -> "Settings":
        """With the options that made a Dataset's features."""
        changes = {"standardize": ON if transform.means else ""}
        if self.rule.kernel != "poly":
            changes["degree"] = str(transform.degree)
        elif transform.degree > 1:
            raise PerceptronError(
                "In the app, the degree is the poly kernel's. Give a Dataset of degree 1."
            )
        return self.changed(changes)

    def portable(self) -> "Settings":
        """The same settings, good in any folder."""
        return self.changed({name: str(path.absolute()) for name, path in self.files.items()})

    @property
    def files(self) -> dict[str, Path]:
        """The other files that the options name."""
        names = (name for name in self.given if OPTIONS[name].metavar == "FILE")
        return {name: Path(self.given[name]).expanduser() for name in names}

    def for_another_file(self) -> "Settings":
        """Only the options that mean the same whatever the data."""
        general = {name for name, option in OPTIONS.items() if option.group in ("rule", "limits")}
        general -= {"start", "first_row", "order_file", "gamma"}
        return Settings.parse({name: text for name, text in self.texts.items() if name in general})

    def unused_by(self, command: str, used: Collection[str]) -> list[str]:
        """A notice of the options given to a command that reads only these options."""
        options = (OPTIONS[name] for name in self.given)
        if self.split and "split" in used:
            used = {*used, "seed"}
        flags = [o.flag for o in options if o.name not in used]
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

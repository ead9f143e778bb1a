"""What each of a file's columns is used for, and the options that say so."""

from enum import StrEnum

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError


class Use(StrEnum):
    LABEL = "label"
    NUMBER = "number"
    CATEGORY = "category"
    WORDS = "words"
    LEFT_OUT = "left out"


class ColumnChoice:
    """The use of each column, which the user can change. It starts from the open Dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self.table, self._roles = dataset.table, dataset.roles
        self.uses = [Use.LEFT_OUT] * self.table.width
        self.uses[self._roles.label] = Use.LABEL
        for column in self._roles.features:
            self.uses[column] = Use(self._roles.kinds.get(column, "number"))
        self._first = self.uses.copy()

    def set(self, column: int, use: Use) -> None:
        """Choosing a new label leaves the old one out, since it might give the answer away."""
        if use == Use.LABEL:
            self.uses = [Use.LEFT_OUT if each == use else each for each in self.uses]
        self.uses[column] = use

    def options(self) -> dict[str, str]:
        """The options for this choice. Those that were about the old columns are cleared."""
        if self.uses == self._first:
            return {}
        if Use.LABEL not in self.uses:
            raise PerceptronError("No column is the label. Move to one and press l.")
        if not (features := self._used_as(Use.NUMBER, Use.CATEGORY, Use.WORDS)):
            raise PerceptronError("No column is a feature. Move to one and press n, c or w.")
        for column in self._used_as(Use.NUMBER):
            if self.table.columns[column].is_text:
                raise PerceptronError(
                    f"There is text in {self.table.title(column)}, so it cannot be a number. "
                    "Make it a category or words, or leave it out."
                )
        # Features keep their order, which the weights follow.
        order = {column: index for index, column in enumerate(self._roles.features)}
        if list(order) != sorted(order):
            features.sort(key=lambda column: order.get(column, len(order)))
        columns = {
            "label": self._used_as(Use.LABEL),
            "features": features,
            "categories": self._used_as(Use.CATEGORY),
            "words": self._used_as(Use.WORDS),
        }
        options = {name: ",".join(str(c + 1) for c in each) for name, each in columns.items()}
        if self.uses[self._roles.label] != Use.LABEL:
            options |= {"positive": "", "negative": "", "classes": ""}
        return options | {"start": ""}

    def _used_as(self, *uses: Use) -> list[int]:
        return [column for column, use in enumerate(self.uses) if use in uses]

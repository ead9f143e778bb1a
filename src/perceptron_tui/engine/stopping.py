"""Where a run stops, and why."""

from dataclasses import dataclass

from perceptron_tui.text import counted

_MODELS = {"best": "The pocket model", "average": "The averaged model", "vote": "The voted model"}


@dataclass(frozen=True)
class Stop:
    reason: str
    """One of converged, cycle, limit, epochs, diverged or interrupted."""
    updates: int
    visit: int
    epochs: int
    period_epochs: int = 0
    period_updates: int = 0
    limit: str = ""
    """The limit that was reached, or a rate at which the run would not diverge."""
    clean: bool = False
    """Whether the last epoch made no update, and left no row wrong."""

    @property
    def final(self) -> bool:
        """Whether the run is over. It can go on past a limit, or a cycle of updates."""
        return self.reason in ("converged", "epochs", "diverged") or self.stuck

    @property
    def stuck(self) -> bool:
        """Whether rows are wrong that the rule makes no update for, such as a row of zeros."""
        return self.reason == "cycle" and not self.period_updates

    @property
    def state(self) -> str:
        """One word for the screen."""
        if self.reason == "epochs":
            return "converged" if self.clean else "finished"
        return "stuck" if self.stuck else self.reason

    def words(self, wrong: int, keep: str = "last") -> str:
        """Why the run stopped, and how many rows the model that `keep` chooses gets wrong."""
        work = f"{counted(self.updates, 'update')} in {counted(self.epochs, 'epoch')}"
        rows = counted(wrong, "row") if wrong else "no row"
        mistakes = f"{rows.capitalize()} {'are' if wrong > 1 else 'is'} misclassified."
        if keep in _MODELS:
            mistakes = f"{_MODELS[keep]} misclassifies {rows}."
        if self.reason == "diverged":
            return f"Diverged after {work}: the rate is too large. Try --rate {self.limit}."
        if self.reason == "converged":
            said = f"Converged after {work}: the last epoch made no update."
            return f"{said} {mistakes}" if wrong else said
        if self.stuck:
            return f"Stuck after {work}: the weights have stopped changing. {mistakes}"
        if self.reason == "cycle":
            period = counted(self.period_epochs, "epoch").removeprefix("1 ")
            return (
                f"Cycle after {counted(self.updates, 'update')}: the weights repeat every "
                f"{period}, so it will never converge. {mistakes}"
            )
        if self.reason == "limit":
            return f"Not converged after {work} (limit: {self.limit}). {mistakes}"
        opening = "Finished" if self.reason == "epochs" else "Interrupted"
        return f"{opening} after {work}. {mistakes}"

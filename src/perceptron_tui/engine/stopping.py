"""Why a run stopped, as facts and in words."""

from dataclasses import dataclass

from perceptron_tui.data.text import counted


@dataclass(frozen=True)
class Stop:
    reason: str
    """converged, cycle, limit, epochs or interrupted."""
    updates: int
    visit: int
    epochs: int
    period_epochs: int = 0
    period_updates: int = 0
    limit: str = ""
    """Which limit was reached."""
    clean: bool = False
    """Whether the last epoch made no update."""

    @property
    def final(self) -> bool:
        """Whether the run is over. It can go on past a cycle or a limit."""
        return self.reason in ("converged", "epochs")

    def words(self, wrong: int, keep: str = "last") -> str:
        """One sentence, given how many rows are wrong under the weights that are kept."""
        work = f"{counted(self.updates, 'update')} in {counted(self.epochs, 'epoch')}"
        left = f"{counted(wrong, 'row')} wrong" if wrong else "no row wrong"
        left += {"last": "", "best": " in the pocket", "average": " under the average"}[keep]
        if self.reason == "converged":
            return f"Converged after {work}: the last epoch made no update."
        if self.reason == "cycle":
            return (
                f"Cycle after {work}, with {left}: the weights repeat every "
                f"{counted(self.period_epochs, 'epoch').removeprefix('1 ')} "
                f"({counted(self.period_updates, 'update')}), so it will never converge."
            )
        opening = {
            "epochs": "Finished the epochs asked for:",
            "limit": f"Stopped at the limit ({self.limit}) after",
            "interrupted": "Interrupted after",
        }
        return f"{opening[self.reason]} {work}, with {left}."

"""When to give up on a run."""

from dataclasses import dataclass

from perceptron_tui.options import MOST_COUNT, check_options, option, options_of
from perceptron_tui.rules.options import Rule

DEFAULT_MAX_UPDATES = 10_000_000


def default_max_epochs(order: str | None) -> int:
    """Under random-wrong an epoch is one update, so 1,000 would stop some ordinary runs early."""
    return 10_000 if order == "random-wrong" else 1000


@dataclass(frozen=True)
class Limits:
    """When a run that has not converged stops. `epochs` lifts the default limits."""

    max_epochs: int | None = option(
        "Stopping", "N", "Stop after N epochs: by default 1000 (random-wrong: 10000).",
        kind=int, limits=(1, MOST_COUNT), common=True,
    )  # fmt: skip
    max_updates: int | None = option(
        "Stopping", "N", f"Stop after N updates; {DEFAULT_MAX_UPDATES} if not given.",
        kind=int, limits=(1, 10**15), unset=str(DEFAULT_MAX_UPDATES),
    )  # fmt: skip
    epochs: int | None = option(
        "Stopping", "N", "Train for exactly N epochs, even after converging.",
        kind=int, limits=(1, MOST_COUNT), unset="none",
    )  # fmt: skip

    def __post_init__(self) -> None:
        check_options(self, LIMIT_OPTIONS)

    def epoch_limit(self, order: str) -> int:
        return self.max_epochs or self.epochs or default_max_epochs(order)

    @property
    def update_limit(self) -> int:
        return self.max_updates or (2**62 if self.epochs else DEFAULT_MAX_UPDATES)


LIMIT_OPTIONS = options_of(Limits, "limits")


def idle_options(rule: Rule, limits: Limits, seeds_data: bool = False) -> list[str]:
    """A notice for each option that has no effect because of the others."""
    notices = []
    if rule.seed and not (rule.uses_seed or seeds_data):
        notices.append(f"--seed has no effect in {rule.order} order. Add --order shuffle.")
    if limits.epochs and limits.max_epochs and limits.max_epochs >= limits.epochs:
        notices.append("--max-epochs has no effect, since --epochs ends the run first.")
    return notices

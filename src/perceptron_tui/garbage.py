"""When Python looks for garbage. A look at all that the libraries hold takes up to 100 ms."""

import gc


def put_off() -> None:
    """Imports make many objects and little garbage, so most commands end before the first look."""
    gc.set_threshold(1_000_000)


def look_often() -> None:
    """For the app, once it has started: short looks, which pass over all that it began with."""
    gc.freeze()
    gc.set_threshold(10_000)


def collect() -> None:
    """Textual's dialogs refer to themselves, so they keep a closed run's arrays until this."""
    gc.unfreeze()
    gc.collect()

import pytest

from perceptron_tui.engine import compiling


@pytest.fixture
def use_loop(monkeypatch):
    def use_loop(kind):
        """Train and replay in "plain" or "compiled" code, however little work there is."""

        def future(routine, _work):
            return routine.compile() if kind == "compiled" else None

        def choose(routine):
            return routine._function if kind == "plain" else routine.compile().result(), 997

        monkeypatch.setattr(compiling.Routine, "spend", lambda *_: None)
        monkeypatch.setattr(compiling.Routine, "worth_waiting_for", future)
        monkeypatch.setattr(compiling.Routine, "choose", choose)

    return use_loop

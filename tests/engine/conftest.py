import pytest

from perceptron_tui.engine import compiling


@pytest.fixture
def use_loop(monkeypatch):
    def use_loop(kind):
        def choose(self):
            return self._function if kind == "plain" else self.compile().result(), 997

        monkeypatch.setattr(compiling.Routine, "choose", choose)

    return use_loop

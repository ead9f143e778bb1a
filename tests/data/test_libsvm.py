import pytest

from perceptron_tui import PerceptronError, load


@pytest.mark.parametrize(
    ("text", "line"),
    [("1,2 1:2 2:3\n2 1:1\n1,3 2:1\n", 1), ("1,2 1:2\n0,2 1:1\n", 1), ("1 1:2\n2 1:1\n1,2\n", 3)],
)
def test_several_labels_in_a_row_are_refused(write, text, line):
    with pytest.raises(PerceptronError, match=f"line {line}: the row has several labels"):
        load(write(text))


def test_a_markdown_fence_is_passed_over(write):
    data = load(write("```text\n1 1:2 2:3\n-1 2:1\n```\n"))
    assert data.features.rows().tolist() == [[2, 3], [0, 1]]

from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.source import Source


def test_a_column_of_messages_is_not_split(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text('Text\r\nwin a prize, now\r\n\r\n"see you\nat ""lunch"""\r\n')
    table = read_table(Source.at(path), DataOptions(), sole_text="text")
    assert [table.cell(row, 0) for row in range(table.height)] == [
        "win a prize, now",
        'see you\nat "lunch"',
    ]

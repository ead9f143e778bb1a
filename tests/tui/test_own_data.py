"""Categories, words and sparse rows, as the user sees and edits them."""

import numpy as np
from scipy.sparse import csr_array

from perceptron_tui import Dataset
from perceptron_tui.data.features import Features, IndexedNames
from tests.support import saved_text
from tests.tui.driving import opened

PEOPLE = """\
Age,Sex,Port,Deck,Lived
80,male,C,1,no
20,female,S,2,yes
30,female,Q,3,yes
50,male,S,1,no
20,male,Q,2,no
40,female,C,3,yes
"""
MESSAGES = "id,kind,text\n" + "".join(
    f"{2 * n},spam,win prize{n} now cash{n}\n{2 * n + 1},ham,see you{n} at home{n}\n"
    for n in range(20)
)


def saved_table(user):
    return saved_text(user.debugger.workspace)


async def test_the_details_and_the_sum_name_the_users_values_and_skip_zeros(write):
    async with opened(write(PEOPLE), (120, 40), label="Lived") as user:
        await user.types("s")
        await user.sees("Sex=male Port=C Deck before")
        await user.types("<enter>")
        await user.sees("Age 80, Sex=male, Port=C, Deck 1", "Sex=male -1 1 -1")
        await user.sees("(adjusted bias) -2 1 -2", "(Sex=female, Port=C)", gone="Port=S 0")


async def test_standardizing_does_not_hide_the_users_number(write):
    async with opened(write(PEOPLE), label="Lived", features="Age", standardize="yes") as user:
        await user.types("s")
        await user.sees("Age 80", "1.922")  # (80 - 40) / 20.82


async def test_a_category_is_picked_from_its_values_and_saved_as_text(write):
    async with opened(write(PEOPLE), (120, 40), label="Lived") as user:
        await user.types("aF")
        await user.sees("Age Sex Port Deck", "80 male C 1", "20 female S 2")
        await user.types("=")
        await user.sees("3. Port = C")
        await user.types("3")
        await user.sees("1. C 2. Q 3. S")
        await user.types("2", "=33")
        await user.sees("set Port of row 1 to S", "80 male S 1")
        assert user.debugger.dataset.columns.row(0).tolist() == [80, 1, 0, 0, 1, 1]
        assert saved_table(user) == PEOPLE.replace("80,male,C", "80,male,S")


async def test_a_failed_choice_of_columns_stays_in_the_dialog(write):
    async with opened(write(PEOPLE), label="Lived") as user:
        await user.types("L")
        await user.sees("2 Sex category male | female", "5 Lived label no | yes")
        await user.types("<down>", "n", "<enter>")
        await user.sees("There is text in column 2 (Sex)", "2 Sex number")
        await user.types("l", "<up>", "x", "<down>", "<down>", "<down>", "c", "<enter>")
        await user.sees("update 0", gone="first rows")
        data = user.debugger.dataset
        assert data.classes == ("female", "male")
        assert list(data.features.names) == [
            *("Port=C", "Port=Q", "Port=S"),
            *("Deck=1", "Deck=2", "Deck=3"),
        ]


async def test_the_table_shows_the_words_that_an_update_moved(write):
    async with opened(write(MESSAGES), (80, 24), label="kind", words="text") as user:
        await user.types("ssF")
        await user.sees("row b at home0 see you0 cash0 now prize0 win", "0 -1 -1 -1 -1 1 1 1 1")
        await user.types("=1", "win at home7", "<enter>")
        await user.sees("set text of row 2")
        await user.types("a")
        await user.sees("win at home7", "win prize0 now cash0")
        columns = user.debugger.dataset.columns
        assert {columns.names[c] for c in columns.cells(1)[0]} == {"win", "at", "home7"}
        assert saved_table(user) == MESSAGES.replace("see you0 at home0", "win at home7")


async def test_a_million_features_are_listed_and_edited_by_their_cells():
    cells = [2, 3, 1, 4], ([0, 0, 1, 1], [6, 999_998, 4, 499_999])
    features = Features.from_values(csr_array(cells, shape=(2, 10**6)), IndexedNames(10**6))
    data = Dataset.of_features("wide", features, np.array([1, 0]))
    async with opened(data, (120, 40)) as user:
        await user.types("sF")
        await user.sees("row b w7 w999999")
        await user.types("a")
        await user.sees("x7 2, x999999 3")
        await user.types("=3", "x12", "<enter>", "5", "<enter>")
        await user.sees("x7 2, x12 5, x999999 3")
        assert user.debugger.dataset.columns.is_sparse


async def test_a_flip_to_the_rest_asks_which_label_is_meant(write):
    async with opened(write("x,label\n1,0\n2,1\n3,2\n4,0\n"), positive="0") as user:
        await user.types("s", "f")
        await user.sees("Relabel row 1")
        await user.types("2")
        await user.sees("relabelled row 1 as 2")
        assert saved_text(user.debugger.workspace) == "x,label\n1,2\n2,1\n3,2\n4,0\n"

"""Every expected line was worked by hand."""

import re

import pytest
from markdown_it import MarkdownIt

from perceptron_tui.rules.table import RULES

TWO = "a,b,y\n1,2,1\n2,-1,-1\n"
THREE = "a,b,y\n1,0,p\n0,1,q\n-1,-1,r\n"
FLAGS = "a,b,c,y\n1,0,0,1\n0,1,1,-1\n"
BATCH_ADALINE = "--rule batch-adaline --rate 0.1 --epochs 2"


@pytest.fixture
def key(run, write):
    def key(text, options="", markup="markdown"):
        return run("train", write(text, "rows.csv"), "--worked", markup, *options.split())

    return key


def test_every_visit_is_worked_in_order(key):
    ran = key(TWO, "--rate 0.1")
    assert ran.status == 0
    assert "- Row 2: `x = (2, -1)`, class `-1`, `y = -1`" in ran.out
    assert ran.out.split("## Visits\n\n")[1].split("\n\n")[0].splitlines() == [
        "| Epoch | Row | Score | Prediction | Verdict | Change | New weights |",
        "| --- | --- | --- | --- | --- | --- | --- |",
        "| 1 | 1 | `0 + 0×1 + 0×2 = 0` | `-1` | on the line, which counts as a mistake "
        "| `+ 0.1×(1, 1, 2)` | `(0.1, 0.1, 0.2)` |",
        "| 1 | 2 | `0.1 + 0.1×2 + 0.2×(-1) = 0.1` | `1` | wrong "
        "| `- 0.1×(1, 2, -1)` | `(0, -0.1, 0.3)` |",
        "| 2 | 1 | `0 - 0.1×1 + 0.3×2 = 0.5` | `1` | right | none | `(0, -0.1, 0.3)` |",
        "| 2 | 2 | `0 - 0.1×2 + 0.3×(-1) = -0.5` | `-1` | right | none | `(0, -0.1, 0.3)` |",
    ]
    assert MarkdownIt("js-default").render(ran.out).count("<table>") == 1


def test_a_blank_sheet_is_the_key_without_its_answers(key):
    full, blank = (key(TWO, f"--order shuffle {more}").out for more in ("", "--blank"))
    question, table = blank.removeprefix("# Exercise").split("## Visits\n\n")
    assert question in full
    assert "in epoch 1: " + ", ".join(re.findall(r"(?m)^\| 1 \| (\d)", full)) in question
    assert table.splitlines()[2:] == ["|  " * 7 + "|"] * len(re.findall(r"(?m)^\| \d", full))


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        (TWO, "--rate 1/3", "`- 1/3×(1, 2, -1)` | `(0, -1/3, 1)`"),
        (TWO, "--bias none", "`- 1×(2, -1)` | `(-1, 3)`"),
        (TWO, "--bias radius", "`+ 1×(5, 1, 2)` | `(5, 1, 2)`"),
        (TWO, "--rule batch", "rows 1, 2 | `+ (0, -1, 3)` | `(0, -1, 3)`"),
        (TWO, "--rule adaline --rate 0.1 --epochs 1", "- 0.11×(1, 2, -1)` | `(-0.01, -0.12, 0.31)"),
        (TWO, "--rule passive-aggressive --epochs 1", "(1 - 0)/6 ≈ 0.1666667"),
        (TWO, BATCH_ADALINE, "rate × (y - score) × row, over rows 1, 2"),
        (TWO, BATCH_ADALINE, "right | `error 1 - 0.5 = 0.5; step 0.1"),
        (TWO, BATCH_ADALINE, "`+ (0, -0.05, 0.15)` | `(0, -0.15, 0.45)`"),
        (TWO, f"{BATCH_ADALINE} --decay 1", "step 0.1×1/(1+1) × error = 0.025`"),
        (THREE, "", "margin over `p`: `-1 - 1 = -2`"),
        (TWO, "--decay 1 --decay-by visit", "1×1/(1+1) = 0.5"),
        (TWO, "--kernel linear", "`+ 1×(-1, 0, 1)` | `(0, 1, 1)`"),
        (TWO, "--keep average", "all visits `(b, w)`: `(0.25, -0.5, 2.75)`"),
        (FLAGS, "--rule winnow --threshold 3", "`× (2, 1, 1)` | `(2, 1, 1)`"),
        (THREE, "", "| `p`: `1 + 1×0 + 0×1 = 1`"),
        (THREE, "", "`p`: `- 1×(1, 0, 1)` | `p`: `(0, 1, -1)`"),
    ],
)
def test_each_rule_is_worked_in_its_own_terms(key, text, options, wanted):
    assert wanted in key(text, options).out


def test_a_restart_leaves_out_the_rows_that_were_never_visited(key):
    assert re.findall(r"(?m)^\| \d \| (\d)", key(TWO, "--order restart").out) == list("11212")


def test_names_stay_text(key):
    name = r"`<b>*x*</b> \input{y} $50% & #_"
    text = f"{name},b,y\n1,2,{name}\n2,-1,no\n"
    html = MarkdownIt().render(key(text).out)
    assert r"<code>`&lt;b&gt;*x*&lt;/b&gt; \input{y} $50% &amp; #_</code>" in html
    latex = key(text, markup="latex").out
    assert r"\textbackslash{}input\{y\} \$50\% \& \#\_" in latex
    assert r"\input" not in latex
    assert r"1 & 1 & $0 + 0\times 1 + 0\times 2 = 0$" in latex


def test_a_bar_in_a_name_does_not_end_its_cell(key):
    html = MarkdownIt("js-default").render(key("a,b,y\n1,2,p|q\n2,-1,no\n").out)
    assert "<td><code>p|q</code></td>" in html


def test_what_is_too_large_is_refused_with_nothing_printed(key):
    wide = "\n".join(",".join([cell] * 102) for cell in "01")
    for ran, words in (
        (key(TWO, "--epochs 1001"), "at most 2,000 visits"),
        (key(wide), "this run has 101"),
        (key(TWO, "--csv"), "Leave out"),
    ):
        assert (ran.status, ran.out) == (2, "")
        assert words in ran.err


@pytest.mark.parametrize(
    "options",
    ["", "--order shuffle", "--order random-wrong", "--max-updates 3", "--kernel poly --rate 0.3"],
)
def test_the_key_has_the_rows_and_scores_of_the_trace(run, options):
    train = ["train", "--example", "xor", "--max-epochs", "9", *options.split()]
    key = run(*train, "--worked", "markdown").out
    visits = [(row[2], row[3]) for row in run(*train, "--csv", "--visits").rows[1:]]
    assert visits
    assert re.findall(r"(?m)^\| \d+ \| (\d+) \| `[^`]* = ([^`]*)`", key) == visits


@pytest.mark.parametrize("name", RULES)
def test_every_rule_has_an_answer_key_and_passes_its_own_check(name, run, write):
    data, options = (
        write(FLAGS + "1,1,0,1\n0,0,1,-1\n", "rows.csv"),
        ["--rule", name, "--epochs", "3"],
    )
    assert "New weights" in run("train", data, *options, "--worked", "latex").out
    trace = write(run("train", data, *options).out, "trace.txt")
    checked = run("check", data, trace, *options)
    assert checked.status == 0
    assert re.match(r"Its \d+ updates? (is|are) right", checked.out)

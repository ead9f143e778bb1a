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
    assert ran.out.split("## Epoch 1\n\n")[1].split("\n\n")[0].splitlines() == [
        "- Row 1: `x = (1, 2)`, class `1`, `y = +1`",
        "  - Score: `0 + 0×1 + 0×2 = 0`",
        "  - Verdict: on the line, which counts as a mistake.",
        "  - New weights: `(b, w) = (0, 0, 0) + 0.1×(1, 1, 2) = (0.1, 0.1, 0.2)`",
        "- Row 2: `x = (2, -1)`, class `-1`, `y = -1`",
        "  - Score: `0.1 + 0.1×2 + 0.2×(-1) = 0.1`",
        "  - Verdict: wrong.",
        "  - New weights: `(b, w) = (0.1, 0.1, 0.2) - 0.1×(1, 2, -1) = (0, -0.1, 0.3)`",
    ]
    assert ran.out.count("right. The weights stay") == 2


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        (TWO, "--rate 1/3", "(1/3, 1/3, 2/3) - 1/3×(1, 2, -1) = (0, -1/3, 1)"),
        (TWO, "--bias none", "`w = (1, 2) - 1×(2, -1) = (-1, 3)`"),
        (TWO, "--bias radius", "(0, 0, 0) + 1×(5, 1, 2) = (5, 1, 2)"),
        (TWO, "--rule batch", "rows 1, 2\n  - New weights: `(b, w) = (0, 0, 0) + (0, -1, 3)"),
        (TWO, "--rule adaline --rate 0.1 --epochs 1", "- 0.11×(1, 2, -1) = (-0.01, -0.12, 0.31)"),
        (TWO, "--rule passive-aggressive --epochs 1", "(1 - 0)/6 = ~0.1666667"),
        (TWO, BATCH_ADALINE, "rate × (y - score) × row, over rows 1, 2"),
        (TWO, BATCH_ADALINE, "right. It joins the sum.\n  - Step: `error 1 - 0.5 = 0.5; step 0.1"),
        (TWO, BATCH_ADALINE, "(0, -0.1, 0.3) + (0, -0.05, 0.15) = (0, -0.15, 0.45)"),
        (TWO, f"{BATCH_ADALINE} --decay 1", "step 0.1×1/(1+1) × error = 0.025`"),
        (THREE, "", "Margin over `p`: `-1 - 1 = -2`"),
        (TWO, "--decay 1 --decay-by visit", "1×1/(1+1) = 0.5"),
        (TWO, "--kernel linear", "(b, α) = (1, 1, 0) + 1×(-1, 0, 1) = (0, 1, 1)"),
        (TWO, "--keep average", "all visits:\n  - `(b, w) = (0.25, -0.5, 2.75)`"),
        (FLAGS, "--rule winnow --threshold 3", "w = (1, 1, 1) × (2, 1, 1) = (2, 1, 1)"),
        (THREE, "", "Score of `p`: `1 + 1×0 + 0×1 = 1`"),
        (THREE, "", "of `p`: `(b, w) = (1, 1, 0) - 1×(1, 0, 1) = (0, 1, -1)`"),
    ],
)
def test_each_rule_is_worked_in_its_own_terms(key, text, options, wanted):
    assert wanted in key(text, options).out


def test_a_restart_leaves_out_the_rows_that_were_never_visited(key):
    lines = key(TWO, "--order restart").out.splitlines()
    assert [line[6] for line in lines if line.startswith("- Row")] == list("11212")


def test_names_stay_text(key):
    name = r"`<b>*x*</b> \input{y} $50% & #_"
    text = f"{name},b,y\n1,2,{name}\n2,-1,no\n"
    html = MarkdownIt().render(key(text).out)
    assert r"<code>`&lt;b&gt;*x*&lt;/b&gt; \input{y} $50% &amp; #_</code>" in html
    latex = key(text, markup="latex").out
    assert r"\textbackslash{}input\{y\} \$50\% \& \#\_" in latex
    assert r"\input" not in latex
    assert r"Score: $0 + 0\times 1 + 0\times 2 = 0$" in latex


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
    assert re.findall(r"Row (\d+):.*\n.*Score: .* = (.*)`", key) == visits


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
    assert "It matches" in checked.out

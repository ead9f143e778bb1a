"""What a line's shape says. A shape is its text with # for every number."""

import re

NEXT_CLASS = "\0"
"""Separates the parts of a shape that has a line for each class."""

BIAS = re.compile(
    r"\b(?:b|bias(?:es)?|intercepts?_?|offset)\b[^\w#]*(?:array\W*|tensor\W*)?#", re.I
)
ZEROTH_WEIGHT = re.compile(r"\b(?:w|weight|theta|θ)_?0\b[^\w#]*#", re.I)
WEIGHTS = re.compile(r"\b(?:w|weights?|theta|θ|coefs?|coefficients)_?1?\b", re.I)
START = re.compile(r"\b(?:init|start)", re.I)
GROUP = re.compile(r"[\[({][\s,;]*#[\s#,;]*[\])}]")
_OTHER = re.compile(
    r"\b(?:x|y|inputs?|samples?|data|features|predict\w*|outputs?|targets?|labels?|errors?|loss"
    r"|accuracy|confusion|scores?|rate|delta|dw)\b",
    re.I,
)


def names_weights(shape: str) -> bool:
    return bool(WEIGHTS.search(shape) or ZEROTH_WEIGHT.search(shape))


def names_something_else(shape: str) -> bool:
    """Whether its words are of data, predictions or errors, and not of weights."""
    return bool(_OTHER.search(shape)) and not (names_weights(shape) or START.search(shape))

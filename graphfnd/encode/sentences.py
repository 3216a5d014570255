"""Cutting English and Chinese text into sentences."""

import re
from itertools import islice

# Up to a full stop before a space (but not after an initial or a title such as "Mr."), a Chinese
# full stop, or the end of the line.
_SENTENCE = re.compile(
    r"""\S.*?(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!Mrs)[.!?]["'”’)]*(?=\s)|[。！？]+[”」】]?|$)""", re.MULTILINE
)


def first_sentences(text: str, count: int) -> list[str]:
    return [found[0].rstrip() for found in islice(_SENTENCE.finditer(text), count)]

"""Whether two like texts say different things: one denies or negates the other, or changes a number."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_DENIAL = re.compile(
    r"\b(?:false(?:ly)?|untrue|fake[ds]?|hoax\w*|debunk\w*|den(?:y|ie[sd]|ial)|refut\w+|baseless|unfounded|misleading"
    r"|incorrect|myth|satire|fabricated|retract\w*|correction|fact.?check\w*|no (?:evidence|truth|proof)"
    r"|(?:not|\w+n't) (?:true|real|correct|accurate)"
    r"|falsch\w*|dementier\w*|stimmt nicht|faux|fausses?|d[ée]ment(?:i[est]?|ent)?|intox"
    r"|fals[oa]s?|bulo|boato|desm[ie]+nt\w+|bufala)\b"
    r"|^no,|辟谣|谣言|不实|假消息|虚假|造谣|澄清"
)
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|none|nobody|neither|nor|cannot|without|(?:do|does|did|is|was|are|were|ca|wo|has|have)nt"
    r"|nicht|kein\w*|nie|pas|jamais|aucune?|nunca|ning[uú]n\w*|não|non|niet|geen)\b|n't\b|[不没沒未无無非]有?)"
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]{3,}")
_NUMBER = re.compile(
    r"(?<![a-z\d])(?<!\d[:/])(?:\d{1,3}(?:[,.]\d{3})+|\d+(?:[.,]\d+)?)(?![:/]?\d)"  # not a time or a date
    r"|\b(?P<word>[a-z]{3,8})\b(?=[ ,.])"
)
_SPELLED = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(_SPELLED.split(), 2)}
_NUMBER_WORDS |= {word: word for word in ("hundred", "thousand", "million", "billion")}
_FILLERS = frozenset(("the", "been", "being", "have", "any", "yet", "even", "real", "actu", "long", "that", "this"))
_COMPARED_CHARACTERS = 400
_STEM = 4


class _Stance(NamedTuple):
    denies: bool
    negated: frozenset[str]  # the stem next to each negation
    affirmed: frozenset[str]
    numbers: frozenset[str]


def disagree(one: str, other: str) -> bool:
    a, b = _stance(one), _stance(other)
    if a.denies != b.denies or a.negated & b.affirmed or b.negated & a.affirmed:
        return True
    return bool(a.numbers - b.numbers and b.numbers - a.numbers)  # One may well leave a number out.


def denies(text: str) -> bool:
    return _stance(text).denies


@lru_cache(1 << 14)
def _stance(text: str) -> _Stance:
    text = unicodedata.normalize("NFKC", text[:_COMPARED_CHARACTERS]).casefold().replace("’", "'")
    negated = set()
    for negation in _NEGATION.finditer(text):
        clause = re.split(r"[.,;:!?\n。，]", text[negation.end() :], maxsplit=1)[0]
        # German and French may end the clause with it.
        beside = _stems(clause) or _stems(text[: negation.start()])[-1:]
        negated.update(beside[:1])
    numbers = (
        _NUMBER_WORDS.get(found[0]) if found["word"] else re.sub(r"[,.](?=\d{3})", "", found[0])
        for found in _NUMBER.finditer(f"{text} ")
    )
    return _Stance(
        bool(_DENIAL.search(text)),
        frozenset(negated),
        frozenset(_stems(text)) - negated,
        frozenset(filter(None, numbers)),
    )


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in _WORD.findall(text) if word[:_STEM] not in _FILLERS]

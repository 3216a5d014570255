import pytest

from graphfnd.claims.stance import disagree

RUMOUR = "The gunman has taken 12 hostages at the harbour cafe, police say"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (RUMOUR, "FALSE: reports that the gunman has taken 12 hostages at the harbour cafe are not true, police say"),
        (RUMOUR, "Police deny that the gunman has taken 12 hostages at the harbour cafe"),
        (RUMOUR, "The gunman has not taken 12 hostages at the harbour cafe, police say"),
        (RUMOUR, "The gunman hasn’t taken hostages at the harbour cafe"),
        (RUMOUR, "No hostages at the harbour cafe, police say"),
        (RUMOUR, "The gunman has taken 40 hostages at the harbour cafe, police say"),
        (RUMOUR, "The gunman has taken three hostages at the harbour cafe, police say"),
        ("Death toll now 12: police", "Death toll:14, police say"),
        ("The bridge cost 2 million", "The bridge cost 2 billion"),
        ("Die Brücke ist eingestürzt", "Die Brücke ist nicht eingestürzt"),
        ("港口的大桥已经倒塌", "港口的大桥没有倒塌"),
        ("港口的大桥已经倒塌", "辟谣：港口的大桥已经倒塌"),
    ],
)
def test_a_denial_a_negation_or_another_number_disagrees(one, other):
    assert disagree(one, other)
    assert disagree(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (RUMOUR, "BREAKING 10:45 gunman takes twelve hostages at harbour cafe"),
        (RUMOUR, "Gunman has taken hostages at the harbour cafe, no word yet on injuries"),
        ("1,200 people fled the dam", "1200 people fled the dam on 3 May"),
        ("The dam did not break", "The dam didn't break, says the mayor"),
    ],
)
def test_a_retelling_does_not(one, other):
    assert not disagree(one, other)

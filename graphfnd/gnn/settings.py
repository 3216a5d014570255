"""MMHT's settings. docs/mmht.md says what each is and how the defaults were chosen."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=10_000)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class MmhtSettings(Struct, frozen=True, forbid_unknown_fields=True):
    variant: Literal["mmht", "mmht-m", "mmht-sg", "microhd", "microhd-v", "microhd-d"] = "mmht"
    encoder: str = "FacebookAI/xlm-roberta-base#mean:6"  # A paraphrase encoder would discard the style.
    fine_tune: bool = False
    sentences: Count = 8
    tokens: Count = 64
    width: Annotated[int, Meta(ge=16, le=4096, multiple_of=16)] = 128
    heads: Literal[1, 2, 4, 8] = 2
    sharers: Count = 20
    history: Count = 20
    pick: Literal["active", "random", "earliest"] = "active"
    domain_weight: Annotated[float, Meta(ge=0)] = 0.1
    dropout: Share = 0.1
    content_dropout: Share = 0.8
    learning_rate: Share = 0.001
    batch: Count = 64
    epochs: Count = 20
    patience: Count = 5
    members: Count = 5
    averaging: Share = 0.99

    @property
    def uses_sharers(self) -> bool:
        return self.variant.startswith("mmht")


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "encoder": "openai-community/gpt2",
        "fine_tune": True,
        "sentences": 32,
        "sharers": 20,
        "history": 20,
        "heads": 2,
        "domain_weight": 0.1,
        "epochs": 20,
        "content_dropout": 0.0,
        "members": 1,
        "averaging": 0.0,
    }
}

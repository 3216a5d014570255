"""ADOSE's settings. docs/adose.md says what each is and how the defaults were chosen."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL

Count = Annotated[int, Meta(ge=1, le=10_000)]
Weight = Annotated[float, Meta(ge=0, le=1000)]


class AdoseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    variant: Literal["adose", "no-mefn"] = "adose"
    text: Literal["sentence", "textcnn"] = "sentence"
    encoder: str = DEFAULT_TEXT_MODEL
    tokens: Count = 64
    width: Count = 128
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    picture_dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.5
    learning_rate: Weight = 0.001
    weight_decay: Weight = 0.0005
    per_domain: Count = 16
    steps: Count = 20  # in an epoch
    first_epochs: Count = 6  # before the first round of labels
    round_epochs: Count = 2
    last_epochs: Count = 6
    experts_weight: Weight = 0.5  # λc
    contrast_weight: Weight = 0.5  # λt
    adversary_weight: Weight = 0.02  # λa
    negotiation_weight: Weight = 0.2  # λn
    beta: Weight = 0.5
    tau: Annotated[float, Meta(gt=0)] = 0.5
    averaging: Annotated[float, Meta(ge=0, lt=1)] = 0.97


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "text": "textcnn",
        "encoder": "FacebookAI/roberta-base",
        "tokens": 100,
        "width": 256,
        "picture_dropout": 0.0,
        "adversary_weight": 0.2,
        "last_epochs": 16,
        "averaging": 0.0,
    }
}

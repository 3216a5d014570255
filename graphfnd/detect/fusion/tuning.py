"""The settings that experts read. docs/fusion.md says what each is and how the defaults were chosen."""

from typing import Annotated

from msgspec import Meta, Struct

from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL

Positive = Annotated[float, Meta(gt=0, le=1000)]


class Tuning(Struct, frozen=True, forbid_unknown_fields=True):
    encoder: str = DEFAULT_TEXT_MODEL
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    ridge: Positive = 1.0
    sharer_ridge: Positive = 1.0
    own_domain: Annotated[float, Meta(ge=0, le=100)] = 1.0
    target_weight: Positive = 4.0
    meaning_scale: Positive = 0.5
    picture_scale: Positive = 0.9
    pull: Positive = 2.0

"""The detectors by name. Each is imported on first use, because two of them need torch."""

import pkgutil
from collections.abc import Mapping
from typing import Any

import msgspec

from graphfnd.detect.base import Detector
from graphfnd.errors import InputError, require_known

DETECTORS = {
    "fusion": "graphfnd.detect.fusion.detector:Fusion",
    "mmht": "graphfnd.detect.mmht:MmhtDetector",
    "adose": "graphfnd.detect.adose:AdoseDetector",
}


def detector_class(name: str) -> type[Detector]:
    require_known("model", name, DETECTORS)
    return pkgutil.resolve_name(DETECTORS[name])


def settings_for(name: str, preset: str | None, changes: Mapping[str, Any]) -> Any:
    """The defaults, then the preset, then `changes`, whose values may be text."""
    detector = detector_class(name)
    if preset:
        require_known(f"preset of {name} called", preset, detector.presets)
    for setting in changes:
        require_known(f"setting of {name} called", setting, detector.Settings.__struct_fields__)  # type: ignore[attr-defined]
    try:
        return msgspec.convert({**detector.presets.get(preset or "", {}), **changes}, detector.Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A setting of {name} is not valid: {error}. The docs list the settings.") from None

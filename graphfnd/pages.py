"""HTML from the package's templates, with everything escaped, and plots as self-contained SVG."""

import base64
import io
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Path(__file__).parent / "templates"
NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"  # characters that XML cannot hold at all

_UNITS = (("year", 365 * 86_400), ("day", 86_400), ("hour", 3_600), ("minute", 60))


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def svg(plot: "Figure") -> str:
    import warnings

    import matplotlib

    text = io.StringIO()
    # Text stays text, so the browser's fonts draw the Chinese that matplotlib's lack.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(action="ignore"):
        plot.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def inline(plot: "Figure") -> str:
    """An address for an <img>."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg(plot).encode()).decode()


def _when(seconds: float | None) -> str:
    return "" if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def _duration(seconds: float) -> str:
    unit, size = next((own for own in _UNITS if seconds >= 2 * own[1]), _UNITS[-1])
    return _counted(int(seconds // size), unit)


def _counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def _percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None or share != share else f"{100 * share:.{digits}f}"


def _web_address(url: str | None) -> str | None:
    """Only these may become links; `javascript:` and the like stay text."""
    return url if url and url.lower().startswith(("http://", "https://")) else None


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: "" if value is None else value,
    )
    environment.filters |= {
        "when": _when,
        "duration": _duration,
        "counted": _counted,
        "percent": _percent,
        "web_address": _web_address,
        "count": "{:,}".format,
        "drawable": lambda text: re.sub(NOT_XML, " ", text),
    }
    return environment

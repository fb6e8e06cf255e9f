"""Jinja, set up once. Everything is escaped unless it is ``Markup``."""

from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

_WEB = Path(__file__).parents[1]


def fill(template: str, /, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def score(value: float, digits: int = 4) -> str:
    return f"{value:.{digits}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


@cache
def _environment() -> Environment:
    console = PrefixLoader({"console": FileSystemLoader(_WEB / "console" / "templates")})
    environment = Environment(
        loader=ChoiceLoader([FileSystemLoader(_WEB / "pages" / "templates"), console]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "score": score,
        "counted": counted,
        "thousands": "{:,}".format,
        "sentence": lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}.",
    }
    return environment

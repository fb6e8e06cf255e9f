"""The one builder of links."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode


@dataclass(frozen=True)
class Urls:
    """``url("/problems/3", split="private")`` is that link under the server's path prefix."""

    root_path: str

    def __call__(self, path: str, /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value is not None})
        return f"{self.root_path}{quote(path)}{'?' if given else ''}{given}"

"""Reads pages and event streams as a browser with no JavaScript does."""

import json
from contextlib import contextmanager
from html.parser import HTMLParser

import httpx2


class Document(HTMLParser):
    """A page's ``text``, its ``elements`` as (tag, attributes), and the text of each id."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._pieces, self._open, self._by_id = [], [], [], {}
        self.feed(html)
        self.text = " ".join(" ".join(self._pieces).split())

    def all(self, tag, **wanted):
        return [a for t, a in self.elements if t == tag and wanted.items() <= a.items()]

    def within(self, element_id):
        return "".join(self._by_id[element_id])

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if "id" in dict(attrs):
            self._open.append((tag, self._by_id.setdefault(dict(attrs)["id"], [])))

    def handle_endtag(self, tag):
        if self._open and self._open[-1][0] == tag:
            self._open.pop()

    def handle_data(self, data):
        self._pieces.append(data)
        for _, pieces in self._open:
            pieces.append(data)


class Visitor(httpx2.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=60, trust_env=False, verify=False, **options)

    def read(self, path, **query):
        reply = self.get(path, params=query or None)
        assert reply.status_code == 200, reply.text
        return Document(reply.text)

    def send_form(self, path, page="/sign-in", **fields):
        """Post with the proof that ``page`` holds."""
        proof = self.read(page).all("input", name="csrf")[0]["value"]
        return self.post(path, data={"csrf": proof} | fields)

    def sign_in(self, token):
        assert self.send_form("/sign-in", token=token).status_code == 303
        return self

    @contextmanager
    def events(self, **query):
        """Give the panels of a stream one by one. ``sizes`` holds the size of each event."""
        self.sizes = []
        with self.stream("GET", "/events", params=query) as reply:
            assert reply.status_code == 200
            yield self._panels(reply)

    def _panels(self, reply):
        lines = []
        for line in reply.iter_lines():
            if line.startswith("data: "):
                self.sizes.append(len(line))
                built = []
                for part in json.loads(line.removeprefix("data: ")):
                    built += [part] if isinstance(part, str) else lines[part[0] : sum(part)]
                lines = built
                yield "\n".join(lines)

"""The step as 2016 clients take it: a GET, and one line of text back, always with status 200."""

from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from spice_arena.errors import RefusedError
from spice_arena.ranking import RANKS
from spice_arena_server.runs.moves import Move, Submission, UnknownFirstPrefixError
from spice_arena_server.runs.referee import Referee
from spice_arena_server.web.errors import as_refusal
from spice_arena_server.web.steps import send_reply

PARAMETERS = ("user", "problem", "submission", "prefix", "prefix_number", "ranking")

_LAST = "[Success] Last prefix of the test set."


def route(referee: Referee) -> Route:
    return Route("/submit.php", _Exchange(referee), methods=["GET"], name="submit_php")


class _Exchange:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["method"] == "HEAD":
                raise RefusedError("method_not_allowed", "only a GET request plays")
            line = await self._play(scope["query_string"])
        except RefusedError as error:
            refusal = as_refusal(error)
            # Clients take the last word of a final reply for the score, so it is never a number.
            line = f"[Error] {refusal}{_advice(scope, refusal)} ({refusal.code})"
        await send_reply(send, f"{line}\n".encode(), b"text/plain; charset=utf-8")

    async def _play(self, query_string: bytes) -> str:
        # Nearly every escape in a query is a space, and the general decoder is slow at them.
        query = query_string.replace(b"%20", b"+").decode(errors="replace")
        given = dict(parse_qsl(query, keep_blank_values=True))
        try:
            token, problem, name, prefix, number, ranking = (given[key] for key in PARAMETERS)
        except KeyError as missing:
            raise RefusedError("invalid", f"the parameter {missing} is missing") from None
        submission = Submission(problem, " ".join(name.split()))
        symbols = [_whole_number(word, "ranking") for word in ranking.split(None, RANKS)[:RANKS]]
        position = _whole_number(number, "prefix_number")
        move = Move(token, submission, position, symbols, echo=" ".join(prefix.split()))
        reply = await self._referee.reply_to(move)
        if reply.finished is None:
            return reply.served.lines[reply.position - 1]
        if reply.finished.split == "private":
            return f"{_LAST} It was a private test set: you cannot submit anymore to this problem"
        named = f"the submission named {submission.name} on problem {problem}"
        return f"{_LAST} The score of {named} is {reply.finished.score:.14g}"


def _whole_number(word: str, parameter: str) -> int:
    try:
        return int(word)
    except ValueError:
        message = f"{parameter} holds {word[:40]!r}, which is not a whole number"
        raise RefusedError("invalid", message) from None


def _advice(scope: Scope, refusal: RefusedError) -> str:
    if isinstance(refusal, UnknownFirstPrefixError):
        base = Request(scope).base_url
        places = " or ".join(f"{base}data/{file}?user=YOUR_TOKEN" for file in refusal.files)
        return f"; download a good one from {places}"
    return "; on this server, user is the token" if refusal.code == "bad_token" else ""

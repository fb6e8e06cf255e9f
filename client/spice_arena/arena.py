"""A participant's handle on a server."""

from collections.abc import Iterable, Mapping

from spice_arena.errors import RefusedError, SpiceError
from spice_arena.login import find_server, find_token
from spice_arena.messages import Leaderboard, Run, Split, TeamInfo
from spice_arena.models.recipe import Recipe
from spice_arena.network.api import Api
from spice_arena.network.channel import Transport, check_transport
from spice_arena.network.patience import DEFAULT_SECONDS
from spice_arena.playing.entry import AT_ONCE, Advice, Entry, Options
from spice_arena.problem import Problem

ProblemId = str | int | Problem
ALL = "all"

_ADVICE = Advice(
    resume=lambda name: f"To carry on, make the same call with name={name!r}, resume=True.",
    confirm="pass yes=True to play the private set",
)


class Arena:
    """A server, as one team sees it. It holds no connection between calls.

    The server and token default to ``SPICE_SERVER`` and ``SPICE_TOKEN``, then to the saved login.
    ``patience`` is how many seconds to wait for a server that has gone away.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        transport: Transport = "auto",
        patience: float = DEFAULT_SECONDS,
    ) -> None:
        check_transport(transport)
        address = find_server(server)
        self.api = Api(address, find_token(address, token), patience)
        self.transport = transport

    def team(self) -> TeamInfo:
        """Find out whose token this is."""
        return self.api.team()

    def problems(self, ids: Iterable[ProblemId] | None = None) -> list[Problem]:
        """List the released problems, or those of ``ids``."""
        known = {info.id: Problem(self.api, info) for info in self.api.problems()}
        if ids is None:
            return list(known.values())
        wanted = dict.fromkeys(map(_id_of, [ids] if isinstance(ids, str) else ids))
        for problem_id in wanted:
            if problem_id not in known:
                listed = ", ".join(known) or "none yet"
                message = f"there is no problem {problem_id!r}; the server has {listed}"
                raise RefusedError("not_found", message)
        return [known[problem_id] for problem_id in wanted]

    def problem(self, problem: ProblemId) -> Problem:
        """Fetch a problem, with its ``train``, ``alphabet_size`` and ``labels``."""
        return self.problems([problem])[0]

    def runs(self, problem: ProblemId | None = None) -> list[Run]:
        """List the team's runs."""
        return self.api.runs(None if problem is None else _id_of(problem))

    def leaderboard(self, split: Split = "public") -> Leaderboard:
        """Fetch the standings."""
        return self.api.leaderboard(split)

    def play(
        self,
        problem: ProblemId,
        model: object,
        *,
        name: str | None = None,
        private: bool = False,
        resume: bool = False,
        yes: bool = False,
        params: Mapping[str, object] | None = None,
        fit: bool = True,
    ) -> Run:
        """Play one test set, and give the finished run.

        ``model`` is a function of the prefix, an object or class with ``fit``, or a SPEC such as
        ``"trigram"``. ``fit=False`` plays an object as it is. A used name gets a number, unless
        ``resume`` is set. A private run is rehearsed, then asks for confirmation unless ``yes``.
        """
        if problem == ALL:
            raise SpiceError("play() gives one run; for every problem, call play_all(model)")
        options = Options(_ADVICE, name, private, resume, yes, self.transport)
        entry = Entry(self.api, Recipe(model, params, fit=fit), options)
        return entry.play([self.problem(problem)])[0]

    def play_all(
        self,
        model: object,
        problems: Iterable[ProblemId] | None = None,
        *,
        name: str | None = None,
        private: bool = False,
        resume: bool = False,
        yes: bool = False,
        params: Mapping[str, object] | None = None,
        at_once: int = AT_ONCE,
    ) -> list[Run]:
        """Play ``problems`` at once, or every problem that the model can play.

        An object with ``fit`` is copied for each problem. Models are called from this thread only.
        """
        options = Options(_ADVICE, name, private, resume, yes, self.transport, max(at_once, 1))
        entry = Entry(self.api, Recipe(model, params, shared=True), options)
        return entry.play(self.problems(problems), skip_unplayable=problems is None)

    def __repr__(self) -> str:
        return f"Arena({str(self.api.address)!r})"


def _id_of(problem: ProblemId) -> str:
    return problem.id if isinstance(problem, Problem) else str(problem)

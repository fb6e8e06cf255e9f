"""One model's attempt at some problems: choose, train, rehearse, confirm, start and play."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from spice_arena.errors import RefusedError, SpiceError
from spice_arena.messages import Run, RunRequest, Split
from spice_arena.models import Ranker
from spice_arena.models.recipe import Recipe
from spice_arena.network.api import Api
from spice_arena.network.channel import Channel, Transport
from spice_arena.playing import names
from spice_arena.playing.rehearsal import rehearse
from spice_arena.playing.turns import Game, take_turns, together
from spice_arena.problem import Problem
from spice_arena.terminal import confirm, note

AT_ONCE = 16


@dataclass(frozen=True)
class Advice:
    """How to resume a run of some name, and how to confirm, in the user's own interface."""

    resume: Callable[[str], str]
    confirm: str


@dataclass(frozen=True)
class Options:
    """What the user asked for."""

    advice: Advice
    name: str | None = None
    private: bool = False
    resume: bool = False
    yes: bool = False
    transport: Transport = "auto"
    at_once: int = AT_ONCE

    @property
    def split(self) -> Split:
        return "private" if self.private else "public"


class Entry:
    """Plays once. ``finished`` holds the runs that ended, even if ``play`` then raised."""

    def __init__(self, api: Api, recipe: Recipe, options: Options) -> None:
        self._api = api
        self._recipe = recipe
        self._options = options
        given = options.name
        self._stem = names.made_fit(recipe.name) if given is None else names.checked(given)
        self._name = self._stem
        self._earlier: list[Run] = []
        self._started: list[Run] = []
        self._refusals: list[RefusedError] = []
        self.finished: dict[str, Run] = {}

    def play(self, problems: Sequence[Problem], skip_unplayable: bool = False) -> list[Run]:
        """Give a finished run per problem. One refusal does not stop the other problems."""
        ids = {problem.id for problem in problems}
        runs = self._api.runs(problems[0].id if len(problems) == 1 else None)
        self._earlier = [run for run in runs if run.problem in ids]
        self._choose_name()
        waiting = [problem for problem in problems if self._is_to_play(problem, skip_unplayable)]
        if not waiting and not self.finished:
            raise SpiceError(f"there is no {self._options.split} set that this model can play")
        if self._name != self._stem and not self._options.resume:
            note(f"The name '{self._stem}' is in use, so this is a new run: '{self._name}'.")
        if waiting and self._options.private and not self._api.team().approved:
            raise RefusedError("not_approved", "ask the host to approve your team for private runs")
        try:
            for start in range(0, len(waiting), self._options.at_once):
                self._play_together(waiting[start : start + self._options.at_once])
        except BaseException as error:
            kept = "Your answers so far are kept."
            if not self._options.private:
                kept += " If you change the model, start a new run rather than resume this one."
            for name in {run.name for run in self._started}:
                error.add_note(f"{kept} {self._options.advice.resume(name)}")
            raise
        if self._refusals:
            for other in self._refusals[1:]:
                self._refusals[0].add_note(f"Also: {other}")
            raise self._refusals[0]
        return [self.finished[problem.id] for problem in problems if problem.id in self.finished]

    def _choose_name(self) -> None:
        """Take one name for all the problems, so that one command resumes them all."""
        options = self._options
        if options.private:
            return
        public = [run for run in self._earlier if run.split == "public"]
        if options.resume:
            self._name = names.to_resume(self._stem, public, exact_first=options.name is not None)
            return
        self._name = names.unused(self._stem, (run.name for run in public))

    def _earlier_run(self, problem: Problem, split: Split) -> Run | None:
        for run in self._earlier:
            same = (run.problem, run.split) == (problem.id, split) and run.state != "voided"
            if same and (split == "private" or run.name == self._name):
                return run
        return None

    def _is_to_play(self, problem: Problem, skip_unplayable: bool) -> bool:
        run = self._earlier_run(problem, self._options.split)
        if run and run.finished and self._options.resume:
            note(f"Problem {problem.id}: '{run.name}' had already finished.")
            self.finished[problem.id] = run
            return False
        obstacle = self._obstacle(problem)
        if obstacle and not skip_unplayable:
            raise obstacle
        if obstacle:
            note(f"Skipped: {obstacle}.")
        return obstacle is None

    def _obstacle(self, problem: Problem) -> SpiceError | None:
        """Foresee a refusal, which would otherwise come only after the training."""
        split = self._options.split
        if split not in problem.test_sizes:
            return RefusedError("not_found", f"problem {problem.id} has no {split} set")
        if (private := self._earlier_run(problem, "private")) and private.finished:
            message = f"problem {problem.id} is locked, since your private run on it has finished"
            return RefusedError("locked", message)
        if self._recipe.needs_training and not problem.has_train:
            return SpiceError(f"problem {problem.id} has no training file to fit this model to")
        return None

    def _play_together(self, problems: Sequence[Problem]) -> None:
        with ExitStack() as stack:
            ready = [(problem, stack.enter_context(self._ranker(problem))) for problem in problems]
            if self._options.private:
                self._rehearse_and_confirm(ready)
            games = [game for game in together(lambda pair: self._start(*pair), ready) if game]
            take_turns(games)
        self._refusals += [game.refusal for game in games if game.refusal]
        ended = [game.run.id for game in games if not game.refusal]
        self.finished |= {run.problem: run for run in together(self._api.run, ended)}

    def _ranker(self, problem: Problem) -> Ranker:
        label = f"problem {problem.id}"
        return self._recipe.ranker(problem.alphabet_size, lambda: problem.train, label)

    def _rehearse_and_confirm(self, ready: Sequence[tuple[Problem, Ranker]]) -> None:
        for problem, ranker in ready:
            tried = rehearse(ranker, problem.train if problem.has_train else None)
            note(f"Problem {problem.id}: the model passed a rehearsal on {tried} prefixes.")
            if run := self._earlier_run(problem, "private"):
                note(
                    f"Problem {problem.id}: your private run '{run.name}' is open; "
                    f"its {run.position - 1:,} answers stand, and this model gives the rest."
                )
        if self._options.yes:
            return
        which = "problem" + "s" * (len(ready) > 1) + " " + ", ".join(p.id for p, _ in ready)
        question = (
            "A private set is played once, and then its problem is locked, for public runs too. "
            f"Play {which} as '{self._name}'?"
        )
        if not confirm(question, self._options.advice.confirm):
            raise SpiceError("the private run was not confirmed, so nothing was sent")

    def _start(self, problem: Problem, ranker: Ranker) -> Game | None:
        try:
            run = self._request(problem)
        except RefusedError as refusal:
            self._refusals.append(refusal)
            return None
        self._started.append(run)
        if run.position > 1:
            note(f"Problem {run.problem}: resuming '{run.name}' at prefix {run.position:,}.")
        channel = Channel(self._api, run.id, self._options.transport)
        channel.open()
        return Game(run, ranker, channel)

    def _request(self, problem: Problem) -> Run:
        split, resume = self._options.split, self._options.resume
        name, used = self._name, [run.name for run in self._earlier]
        while True:
            request = RunRequest(problem=problem.id, split=split, name=name, resume=resume)
            try:
                run = self._api.start(request)
            except RefusedError as refusal:
                if refusal.code != "name_taken" or resume:
                    raise
            else:
                if run.state in ("locked", "voided"):
                    message = f"the run '{name}' on problem {problem.id} is {run.state}"
                    raise RefusedError(run.state, f"{message}, so it cannot be resumed")
                if resume or split == "private" or run.position == 1:
                    return run
            # A teammate took the name while this model was training.
            used.append(name)
            name = names.unused(self._stem, used)

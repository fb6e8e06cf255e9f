"""Random play, over all three transports, against a small model of the rules."""

import itertools
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.voiding import void_run
from tests.support.problems import expected_score, make_draft, served
from tests.support.teams import code_of, exchange

SIZE = 4
DRAFT = make_draft(size=SIZE)
PREFIXES = {split: served(DRAFT, split) for split in ("public", "private")}
RANKINGS = st.sampled_from([[0, 1, 2], [0, 1, 2], [3, -1]])


@dataclass
class ModelRun:
    id: int
    split: str
    name: str
    answers: list = field(default_factory=list)
    void: bool = False

    @property
    def finished(self):
        return len(self.answers) == SIZE and not self.void


class Play(RuleBasedStateMachine):
    def __init__(self, service, team, seen):
        super().__init__()
        self.service, self.team, self.seen = service, team, seen
        self.runs = []

    @property
    def locked(self):
        return any(run.split == "private" and run.finished for run in self.runs)

    @rule(split=st.sampled_from(list(PREFIXES)), letter=st.sampled_from("ab"))
    def start(self, split, letter):
        # Names never repeat across splits or attempts, so that /submit.php means one run by each.
        name = letter if split == "public" else f"{letter}{len(self.runs)}"
        reply = self.team.start(split=split, name=name)
        same = [run for run in self.runs if run.split == split]
        attempt = next((run for run in same if split == "private" and not run.void), None)
        if self.locked:
            assert code_of(reply) == "locked"
        elif attempt:
            attempt.name = name
            assert reply["id"] == attempt.id
        elif split == "public" and any(run.name == name for run in same):
            assert code_of(reply) == "name_taken"
        else:
            assert reply["prefix"] == PREFIXES[split][0]
            self.runs.append(ModelRun(reply["id"], split, name))

    @precondition(lambda self: self.runs)
    @rule(
        which=st.integers(0, 3),
        offsets=st.lists(st.sampled_from([0, 0, 0, -1, 1]), min_size=1, max_size=5),
        ranking=RANKINGS,
        transport=st.sampled_from(["http", "websocket", "php"]),
    )
    def answer(self, which, offsets, ranking, transport):
        run = self.runs[which % len(self.runs)]
        for offset in offsets:
            position = len(run.answers) + 1 + offset
            # To /submit.php, number 1 of a void private run is the start of the next attempt.
            way = "http" if transport == "php" and run.void else transport
            expected = self._judge(run, position, ranking, way)
            code, prefix = self._send(run, position, ranking, way)
            self.seen.add(expected)
            assert code == expected
            if expected is None:
                assert prefix == [*PREFIXES[run.split], None][position]

    @precondition(lambda self: self.runs)
    @rule(which=st.integers(0, 3), transport=st.sampled_from(["http", "websocket", "php"]))
    def finish_one_and_try_the_rest(self, which, transport):
        self.answer(which, [0] * SIZE, [0, 1, 2], transport)
        for other in range(len(self.runs)):
            self.answer(other, [0], [0, 1, 2], transport)

    @precondition(lambda self: any(run.answers and not run.void for run in self.runs))
    @rule(which=st.integers(0, 3))
    def void(self, which):
        standing = [run for run in self.runs if not run.void]
        run = standing[which % len(standing)]
        void_run(self.service, run.id, "a test")
        run.void = True

    @invariant()
    def the_server_agrees_on_every_run(self):
        for run, listed in zip(self.runs, self.team.runs(), strict=True):
            told = listed["id"], listed["name"], listed["position"], listed["finished"]
            assert told == (run.id, run.name, len(run.answers) + 1, run.finished)
            if run.finished and run.split == "public":
                answers = dict(zip(map(tuple, PREFIXES["public"]), run.answers, strict=True))
                right = expected_score(
                    DRAFT, lambda prefix, answers=answers: answers[tuple(prefix)]
                )
                assert listed["score"] == pytest.approx(right)
            else:
                assert listed["score"] is None

    def _judge(self, run, position, ranking, transport):
        if run.void:
            return "voided"
        if not 1 <= position <= min(len(run.answers) + 1, SIZE):
            return "wrong_position"
        if position <= len(run.answers):
            walked = transport == "php" and run.split == "private" and not run.finished
            return None if walked or run.answers[position - 1] == ranking else "already_answered"
        if self.locked:
            return "locked"
        run.answers.append(ranking)
        return None

    def _send(self, run, position, ranking, transport):
        if transport == "php":
            prefix = PREFIXES[run.split][(position - 1) % SIZE]
            reply = self.team.submit(prefix, position, " ".join(map(str, ranking)), name=run.name)
            return code_of(reply), None if reply[0] == "[" else list(map(int, reply.split()[1:]))
        if transport == "http":
            reply = self.team.answer(vars(run), position, ranking)
        else:
            with self.team.socket(vars(run)) as socket:
                socket.recv()
                reply = exchange(socket, position, ranking)
        return code_of(reply), reply.get("prefix")


def test_the_server_follows_a_model_of_the_rules(service, start_process, new_team):
    save_problems(service, [DRAFT])
    server, numbers, seen = start_process(), itertools.count(), set()
    run_state_machine_as_test(
        lambda: Play(service, new_team(server, f"Team {next(numbers)}"), seen),
        settings=settings(max_examples=30, stateful_step_count=12),
    )
    assert seen == {None, "voided", "wrong_position", "already_answered", "locked"}

"""The 2016 protocol, and the habits of the clients that spoke it."""

from dataclasses import replace
from urllib.request import urlopen

import pytest

from spice_arena.archive import TestSet
from spice_arena.errors import RefusedError
from spice_arena.sequences import Sequences
from spice_arena_server.problems.store import MAX_PREFIX_URL_CHARACTERS, save_problems
from spice_arena_server.runs.revealing import reveal
from tests.support.problems import expected_score, make_draft, served
from tests.support.teams import Team, code_of, line_of

PRIVATE_END = (
    "[Success] Last prefix of the test set. It was a private test set: "
    "you cannot submit anymore to this problem\n"
)


def store_with_prefixes(service, public, private=None):
    """Store problem "p" with these six prefixes, in the order of play."""
    draft = make_draft()
    sets = {
        split: TestSet(Sequences.of(rows[::-1], 6), draft.test_sets[split].targets)
        for split, rows in {"public": public, "private": private}.items()
        if rows
    }
    draft = replace(draft, test_sets=sets)
    save_problems(service, [draft])
    return draft


def test_replies_are_word_for_word_those_of_2016(draft, team):
    first, second = served(draft)[:2]
    assert team.submit(first, 1, name="my_run.1") == f"{line_of(second)}\n"
    last = team.script_of_2016(first, name="my_run.1")
    score = team.runs()[0]["score"]
    assert score == pytest.approx(expected_score(draft, lambda _: [0, 1, 2]), abs=1e-14)
    assert last == (
        "[Success] Last prefix of the test set. The score of the submission named my_run.1 on "
        f"problem p is {score:.14g}\n"
    )
    assert team.script_of_2016(served(draft, "private")[0], name="final") == PRIVATE_END


def test_a_script_with_every_habit_at_once_plays_to_the_end(service, team):
    draft = store_with_prefixes(service, [[], [1], [], [], [2, 3], []])
    prefix, number = team.http.get("/data/p.spice.public.test").text[:-1], 1
    while not prefix.startswith("["):
        assert "" not in prefix.split(" ")
        # A new connection, a trailing space, "0%20" for the empty prefix, and four symbols.
        query = f"problem=p&submission=s&prefix={prefix} &prefix_number={number}&ranking=3 0 1 2"
        with urlopen(
            f"{team.url}/submit.php?user={team.token}&{query}".replace(" ", "%20")
        ) as reply:
            prefix, number = reply.read().decode()[:-1], number + 1
    assert float(prefix.split()[-1]) == pytest.approx(expected_score(draft, lambda _: [3, 0, 1, 2]))


@pytest.mark.parametrize(
    "ranking", [[1, 1, 2], [99, -5, 1], [0, 1, 2, 3, 4, 5, -1], [], [10**30, 2]]
)
def test_rankings_are_taken_with_the_tolerance_of_2016(draft, team, ranking):
    last = team.script_of_2016(served(draft)[0], lambda _: ranking)
    assert float(last.split()[-1]) == pytest.approx(expected_score(draft, lambda _: ranking))


def test_every_refusal_has_status_200_and_ends_in_no_number(draft, team):
    first = served(draft)[0]
    refusals = {
        "no team has this token": Team(team.url, "12").submit(first, 1),
        "there is no problem '7'": team.submit(first, 1, problem="7"),
        "not the first prefix of a test set": team.submit("2 5 5", 1),
        "no submission named 'run'": team.submit(first, 2),
        "prefix_number holds 'one'": team.submit(first, "one"),
        "ranking holds '[3,'": team.submit(first, 1, "[3, 0]"),
        "the run's name is empty": team.submit(first, 1, name=""),
        "cannot be shown": team.submit(first, 1, name="a\0b"),
        "the parameter 'problem' is missing": team.http.get("/submit.php?user=1").text,
    }
    for cause, reply in refusals.items():
        assert reply.startswith("[Error] ")
        assert cause in reply
        assert reply.index("\n") == len(reply) - 1
        with pytest.raises(ValueError, match="could not convert"):
            float(reply.split()[-1])
    assert team.runs() == []


def test_a_wrong_echo_is_refused_without_quoting_the_prefix(draft, team):
    team.script_of_2016(served(draft)[0], steps=2)
    reply = team.submit("1 1", 3)
    assert code_of(reply) == "invalid"
    assert line_of(served(draft)[2]) not in reply
    assert team.runs()[0]["position"] == 3


def test_a_head_request_plays_nothing(draft, team):
    first, second = served(draft)[:2]
    team.submit(first, 1, method="HEAD")
    assert team.runs() == []
    team.submit(first, 1)
    team.submit(second, 2, method="HEAD")
    assert team.runs()[0]["position"] == 2


def test_no_cache_may_answer_for_the_server(team):
    assert team.http.get("/submit.php").headers["cache-control"] == "no-store"


def test_a_deterministic_script_resumes_by_being_run_again(draft, team):
    first = served(draft)[0]
    team.script_of_2016(first, steps=3)
    last = team.script_of_2016(first)
    assert last.startswith("[Success]")
    assert team.script_of_2016(first) == last
    assert code_of(team.script_of_2016(first, lambda _: [5])) == "already_answered"
    assert len(team.runs()) == 1


def test_a_script_walks_back_into_its_private_run_and_the_stored_rankings_stay(
    service, draft, team
):
    prefixes = served(draft, "private")
    team.script_of_2016(prefixes[0], lambda _: [1], steps=3, name="first")
    assert team.script_of_2016(prefixes[0], lambda _: [2], name="second") == PRIVATE_END
    reveal(service)
    (run,) = team.runs()
    mixed = expected_score(draft, lambda prefix: [1] if prefix in prefixes[:3] else [2], "private")
    assert (run["name"], run["score"]) == ("second", pytest.approx(mixed))


def test_one_name_serves_both_splits_even_where_their_prefixes_are_the_same(service, team):
    store_with_prefixes(service, [[1], *[[0]] * 5], [[2], *[[0]] * 5])
    team.script_of_2016([1], steps=2)
    team.script_of_2016([2], steps=4)
    assert [run["position"] for run in team.runs()] == [3, 5]
    assert "The score" in team.script_of_2016([1])
    assert [run["position"] for run in team.runs()] == [7, 5]
    assert team.script_of_2016([2]) == PRIVATE_END


def test_the_longest_prefix_that_can_be_stored_can_be_played(service, team):
    longest = [5] * (MAX_PREFIX_URL_CHARACTERS // 4)
    with pytest.raises(RefusedError, match="too long for /submit"):
        store_with_prefixes(service, [[*longest, 5]] * 6)
    store_with_prefixes(service, [longest] * 6)
    assert team.script_of_2016(longest, name="n" * 100).startswith("[Success]")


def test_the_log_has_a_line_per_run_and_no_token_or_private_score(draft, start_process, new_team):
    server = start_process()
    team = new_team(server)
    team.script_of_2016(served(draft)[0])
    team.script_of_2016(served(draft, "private")[0])
    team.submit("1 1", 1)
    team.http.get(f"/data/p.spice.train?user={team.token}")
    with team.socket(team.runs()[0]) as socket:
        socket.recv()
    server.stop()
    logged = server.log.read_text()
    public, private = [line for line in logged.splitlines() if line[:4].isdigit()]
    assert "'Otters' finished public set of problem p as 'run', score 0." in public
    assert private.endswith("'Otters' finished private set of problem p as 'run'")
    assert team.token not in logged

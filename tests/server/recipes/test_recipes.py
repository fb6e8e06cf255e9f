from dataclasses import replace

import pytest

from spice_arena.errors import SpiceError
from spice_arena_server.problems.options import GENERATORS
from spice_arena_server.problems.store import check
from spice_arena_server.recipes.creating import create_competition, make_problems
from spice_arena_server.recipes.recipe import find_recipe, read_recipe

SMALL = """
baselines = ["trigram"]

[settings]
title = "Tuesday's group"
daily-quota = 3
time_zone = "Europe/Paris"
closes_at = 2030-01-15 12:00:00

[[problem]]
id = 1
kind = "build"
source = "words.txt"
practice = true

[[problem]]
id = "learned"
kind = "alergia"
source = "problem:1"
train = 50
test = 10
released = false
"""


@pytest.fixture
def recipe_of(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(str(n * n) for n in range(100)))

    def read(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_text(text, encoding=encoding)
        return read_recipe(find_recipe(str(tmp_path / "mine.toml")))

    return read


def test_a_recipe_sets_the_settings_and_the_problems(service, recipe_of):
    create_competition(service, recipe_of(SMALL, "utf-8-sig"))
    competition = service.current()
    settings = competition.settings
    assert (settings.title, settings.daily_quota) == ("Tuesday's group", 3)
    assert settings.closes_at.isoformat() == "2030-01-15T11:00:00+00:00"
    offers = {p.id: (p.practice, p.released) for p in competition.problems.values()}
    assert offers == {"1": (True, True), "learned": (False, False)}
    assert [team.name for team in competition.teams.values()] == ["trigram"]


def test_each_competition_from_a_recipe_has_new_answers(new_competition, recipe_of):
    today, tomorrow = new_competition(), new_competition()
    for service in (today, tomorrow):
        create_competition(service, recipe_of(SMALL))
    for old, new in zip(*(s.current().problems.values() for s in (today, tomorrow)), strict=True):
        assert old.test_sets["private"].sha256 != new.test_sets["private"].sha256


def test_a_recipe_never_touches_a_competition_that_is_there(service, draft, recipe_of):
    before = service.current()
    with pytest.raises(SpiceError, match="already holds a competition"):
        create_competition(service, recipe_of(SMALL))
    assert service.current() == before


def test_if_one_problem_fails_nothing_is_stored(service, recipe_of):
    before = service.current()
    with pytest.raises(SpiceError, match="problem learned: there is no file or problem problem:2"):
        create_competition(service, recipe_of(SMALL.replace("problem:1", "problem:2")))
    assert service.current() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("train = 50", "train = ", "line 20"),
        ("train = 50", "trian = 50", "problem learned: alergia has no option trian"),
        ("train = 50", "train = 0", "problem learned: alergia: train cannot be 0"),
        ('kind = "build"', "", "problem 1 needs kind"),
        ('"learned"', '"1"', "two problems have the id 1"),
        ('"learned"', '"a b"', "cannot be a problem's id"),
        ("daily-quota", "quota", "no setting 'quota'"),
        ('"trigram"', '"cmd:ls"', "no player 'cmd:ls'"),
        ("[[problem]]", "[[problems]]", "needs problem"),
    ],
)
def test_a_faulty_recipe_is_refused_with_the_place_and_cause(recipe_of, old, new, message):
    with pytest.raises(SpiceError, match=f"mine.toml: .*{message}"):
        recipe_of(SMALL.replace(old, new))


@pytest.mark.parametrize("name", ["demo", "lab", "season"])
def test_no_shipped_recipe_holds_a_seed(name):
    problems = read_recipe(find_recipe(name)).problems
    assert not any("seed" in entry.options.model_fields_set for entry in problems)


@pytest.mark.parametrize(("name", "count"), [("lab", 3), ("season", 15)])
def test_in_the_lab_and_the_season_only_generated_problems_count(name, count):
    recipe = read_recipe(find_recipe(name))
    assert len(recipe.problems) == count
    assert all(entry.practice == (entry.options.kind == "build") for entry in recipe.problems)
    few = {"train": 300, "test": 20}
    small = [replace(e, options=e.options.model_copy(update=few)) for e in recipe.problems]
    for draft in make_problems(replace(recipe, problems=small)):
        check(draft)


def test_the_demo_has_every_kind_with_real_english_and_real_tokens():
    options = [entry.options for entry in read_recipe(find_recipe("demo")).problems]
    assert {each.kind for each in options} == {*GENERATORS, "build"}
    assert {e.source for e in options if e.kind == "build"} == {"python:english", "python:tokens"}

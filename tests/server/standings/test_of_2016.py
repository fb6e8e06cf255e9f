from spice_arena import published
from spice_arena.archive import open_archive
from spice_arena_server.competition.acts import change_problem
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.revealing import reveal
from tests.support.pages import Visitor
from tests.support.season import add_teams, finish_run, quick_draft


def real(archive, numbers):
    """The public sets of 2016 under other ids, each with a private set of its own or of noise."""
    for found in open_archive(archive):
        if found.id in numbers:
            sets = found.test_sets()
            size = sets["public"].prefixes.alphabet_size
            noise = quick_draft("noise", 10, size).test_sets["private"]
            yield Draft(f"x{found.id}", size, None, {"private": noise} | sets)


def test_a_problem_of_2016_is_known_by_content_and_each_split_gets_its_own_figures(
    archive, service, server
):
    save_problems(service, [*real(archive, ["4"]), quick_draft("4", 10)])
    add_teams(service, ["Otters"])
    finish_run(service, "Otters", "x4")
    finish_run(service, "Otters", "x4", "private")
    reveal(service)
    best = {s: f"{published.columns()[f'best_{s}'].scores['4']:.3f}" for s in ("public", "private")}
    with Visitor(server.url) as visitor:
        for split, other in [("public", "private"), ("private", "public")]:
            beside = visitor.read("/problems/x4", split=split).within("published")
            assert best[split] in beside
            assert best[other] not in beside
            assert visitor.read("/", split=split).within("best-of-2016").count(best[split]) == 1
        assert "English verbs" in visitor.read("/problems/x4").text
        assert not visitor.read("/problems/4").all("section", id="published")


def test_the_finalists_join_only_a_revealed_board_that_counts_all_fifteen(archive, service, server):
    save_problems(service, list(real(archive, [str(n) for n in range(1, 16)])))
    add_teams(service, ["Otters"])
    for number in (4, 5, 7, 8, 10, 11, 13):
        finish_run(service, "Otters", f"x{number}", "private", skill=1)
    with Visitor(server.url) as visitor:
        assert "shib" not in visitor.read("/").text
        reveal(service)
        text = visitor.read("/").text
        assert "shib 2016 10.4498" in text
        assert text.index("vha 2016") < text.index(" 1 Otters") < text.index("Rafael-UoL")
        assert "shib" in visitor.read("/projector").text
        assert "shib" not in visitor.read("/", split="public").text
        change_problem(service, "x9", practice=True)
        assert "shib" not in visitor.read("/").text

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from spice_arena_server.teams.joining import open_joining
from spice_arena_server.web.console import join
from tests.support.servers import wait_until


def test_pauses_double_by_address_and_are_forgotten():
    guesses = join.Guesses()
    assert [guesses.pause_for("class", now) for now in range(6)] == [0.25, 0.5, 1, 2, 4, 4]
    assert guesses.pause_for("home", 6) == guesses.pause_for("class", 66) == 0.25


def test_a_class_joins_while_wrong_guesses_from_its_address_wait(
    service, server, browser, monkeypatch
):
    pauses, over = [], threading.Event()

    async def sleep(seconds):
        pauses.append(seconds)
        while not over.is_set():
            await asyncio.sleep(0.02)

    def send(code, name):
        return browser(server).send_form("/join", code=code, name=name)

    monkeypatch.setattr(join, "sleep", sleep)
    code = open_joining(service)
    with ThreadPoolExecutor(20) as pool:
        try:
            guesses = [pool.submit(send, "aaaa-aaaa", "Guess") for _ in range(20)]
            wait_until(lambda: len(pauses) == 20)
            assert [send(code, f"Team {n}").status_code for n in range(10)] == [200] * 10
            assert not any(guess.done() for guess in guesses)
        finally:
            over.set()
    assert {guess.result().status_code for guess in guesses} == {403}
    assert (len(pauses), pauses[-1], len(service.current().teams)) == (20, 4, 10)

import os
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from tests.client.sample_models import following
from tests.support.problems import expected_score

LESSON = Path(__file__).parents[2] / "examples" / "lesson.ipynb"
SLOW_MODEL = """
import time
calls = 0
def model(prefix):
    global calls
    calls += 1
    if calls == 4:
        print("thinking", flush=True)
        time.sleep(60)
    return [(prefix[-1] + 1) % 6, (prefix[-1] + 2) % 6, -1]
"""


class Kernel:
    def __init__(self, home):
        folders = {name: str(home / name) for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR")}
        self.manager, self.client = start_new_kernel(env=os.environ | folders)

    def run(self, code, typed=None):
        """Give the cell's reply, and its outputs. It is interrupted once it prints "thinking"."""
        outputs = []

        def watch(message):
            outputs.append(message["content"])
            if "thinking" in message["content"].get("text", ""):
                self.manager.interrupt_kernel()

        def answer(request):
            outputs.append(request["content"])
            self.client.input(typed)

        reply = self.client.execute_interactive(
            code,
            allow_stdin=typed is not None,
            stop_on_error=False,
            output_hook=watch,
            stdin_hook=answer,
            timeout=120,
        )
        return reply["content"], str([output for output in outputs if "code" not in output])

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


def test_the_lesson_runs_in_a_real_kernel_with_progress_interrupts_and_a_private_run(
    arena, draft, home, cleanup
):
    kernel = Kernel(home)
    cleanup.callback(kernel.stop)
    cells = [cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"]
    for cell in cells:
        reply, shown = kernel.run(cell)
        assert reply["status"] == "ok", shown
    commonest, memory = arena.runs()
    assert commonest.score < memory.score

    kernel.run(SLOW_MODEL)
    reply, shown = kernel.run("arena.play('p', model)")
    assert reply["ename"] == "KeyboardInterrupt"
    assert "resume=True" in "".join(reply["traceback"])
    assert '<progress value="3" max="6">' in shown
    assert "Problem p 6/6" in kernel.run("arena.play('p', model)")[1]
    assert "at prefix 4" in kernel.run("arena.play('p', model, resume=True)")[1]
    right = pytest.approx(expected_score(draft, following))
    assert [(run.name, run.score) for run in arena.runs()[2:]] == [
        ("model", right),
        ("model (2)", right),
    ]

    private = cells[-1].replace("ready = False", "ready = True")
    assert "yes=True" in kernel.run(private)[0]["evalue"]
    assert "not confirmed" in kernel.run(private, typed="n")[0]["evalue"]
    assert len(arena.runs()) == 4
    assert "played once" in kernel.run(private, typed="y")[1]
    assert (arena.runs()[-1].split, arena.runs()[-1].finished) == ("private", True)

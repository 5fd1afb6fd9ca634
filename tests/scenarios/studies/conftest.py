import pytest

TOY = '''
import os, signal, time
from pathlib import Path

from crowdproof.agents import Account
from crowdproof.environments import Environment, World


class Toy(Environment):
    """Reports a level that its settings fix, or goes wrong as told."""

    headline = "level"
    x: float = 0
    y: float = 0
    z: float = 0
    count: int = 0
    per_seed: float = 0
    hump: bool = False
    trouble: str = ""
    diary: str = ""

    def build(self, model):
        return ToyWorld(model, self)


class ToyWorld(World):
    classes = ["a", "b"]

    def new_account(self):
        return Account(self.model)

    def truth(self, items):
        return items * 0

    def measure_world(self):
        toy, now = self.settings, self.model.now
        if now == 0:
            return {}
        if toy.diary:
            with open(toy.diary, "a") as diary:
                print(os.getpid(), file=diary)
        if toy.trouble == "raise":
            raise ZeroDivisionError("on purpose")
        if toy.trouble == "exit":
            os._exit(3)
        if toy.trouble == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if toy.trouble == "hang":
            time.sleep(600)
        if toy.trouble == "talk":
            print("chatter")
        while toy.trouble == "wait" and not Path(toy.diary + ".go").exists():
            time.sleep(0.05)
        level = toy.x * (1 - toy.x) if toy.hump else toy.x
        luck = toy.per_seed * self.model.settings.seed
        return {"level": level + toy.count + luck + now / 86400 - 1}
'''


@pytest.fixture
def toy(tmp_path):
    """A scenario in a plug-in environment, whose `environment.level` is known beforehand."""
    (tmp_path / "toy.py").write_text(TOY)
    (tmp_path / "toy.yaml").write_text("duration: 1d\nenvironment: {kind: toy.py:Toy}\n")
    return tmp_path / "toy.yaml"

import gc
import pickle
import weakref

import mesa
import pytest
import simpy

from crowdproof.core.clock import Phase
from crowdproof.core.model import Agent, Model


class Ticker(Agent):
    def __init__(self, model):
        super().__init__(model)
        self.stream = model.stream.child("ticker", self.unique_id)
        self.times = []
        self.wake_at(model.now)

    def step(self):
        self.times.append(self.model.now)
        return self.stream.exponential() * 600


class Note:
    def __init__(self, notes, text):
        self.notes, self.text = notes, text

    def step(self):
        self.notes.append(self.text)


@pytest.fixture
def importable(monkeypatch, request):
    """Pickle finds classes by their module's name."""
    monkeypatch.setitem(__import__("sys").modules, __name__, request.module)


def crowd(size=5):
    model = Model(seed=1, duration=36_000)
    for _ in range(size):
        Ticker(model)
    return model


def history(model):
    return {agent.unique_id: agent.times for agent in model.agents}


def test_phases_order_one_instant_and_then_arrival_does():
    model, notes = Model(0, 100), []
    for text, phase in [
        ("a", Phase.AGENTS),
        ("b", Phase.AGENTS),
        ("t", Phase.TIMELINE),
        ("m", Phase.METRICS),
        ("c", Phase.COMPONENTS),
    ]:
        model.clock.wake(Note(notes, text), 5, phase)
    model.run_to(100)
    assert "".join(notes) == "cmtab"


def test_the_clock_lands_exactly_and_leaves_that_instant_for_later():
    model, notes = Model(0, 100), []
    model.run_to(0.1)
    model.clock.wake(Note(notes, "x"), 0.3)
    model.run_to(0.3)
    assert (model.now, notes) == (0.3, [])
    model.run_to(0.4)
    assert notes == ["x"]


def test_a_slice_never_ends_inside_an_instant():
    model, notes = Model(0, 100), []
    for time in (1, 1, 1, 2):
        model.clock.wake(Note(notes, time), time)
    assert not model.clock.advance(100, events=1)
    assert notes == [1, 1, 1]


def test_stepping_by_hand_moves_an_hour_at_a_time():
    stepped, whole = crowd(), crowd()
    stepped.step()
    assert (stepped.now, stepped.steps) == (3600, 1)
    stepped.run_model()
    whole.run_to(36_000)
    assert (stepped.steps, stepped.running) == (10, False)
    assert history(stepped) == history(whole)


@pytest.mark.usefixtures("importable")
def test_a_pickled_model_goes_on_exactly_and_repeats_no_id():
    model, whole = crowd(), crowd()
    for _ in range(4):
        model.step()
        model = pickle.loads(pickle.dumps(model))
    model.run_model()
    whole.run_model()
    assert history(model) == history(whole)
    assert model.steps == 10
    assert Ticker(model).unique_id == 5


def test_an_agent_that_leaves_takes_no_more_steps():
    model = crowd()
    model.step()
    gone = model.agents_by_id[2]
    steps = len(gone.times)
    gone.remove()
    model.run_model()
    assert len(gone.times) == steps
    assert sorted(model.agents_by_id) == sorted(model.agents.get("unique_id")) == [0, 1, 3, 4]


def test_a_model_is_freed():
    model = weakref.ref(crowd())
    gc.collect()
    assert model() is None


def test_a_plain_simpy_process_runs_beside_agents():
    model, seen = crowd(), []

    def watch():
        while True:
            yield model.clock.timeout(10_000)
            seen.append(model.now)

    model.clock.process(watch())
    model.run_model()
    assert seen == [10_000, 20_000, 30_000]


def test_a_negative_delay_is_refused():
    model = crowd(1)
    model.agents_by_id[0].step = lambda: -1
    with pytest.raises(ValueError, match=r"Ticker\.step\(\) returned the delay -1"):
        model.step()


def test_a_data_collector_reads_the_model():
    model = crowd()
    collector = mesa.DataCollector({"now": "now"}, {"steps": lambda agent: len(agent.times)})
    for _ in range(3):
        model.step()
        collector.collect(model)
    assert list(collector.get_model_vars_dataframe()["now"]) == [3600, 7200, 10_800]
    assert len(collector.get_agent_vars_dataframe()) == 15


def test_simpy_keeps_its_queue_as_the_clock_expects():
    plain = simpy.Environment(2.0)
    event = plain.timeout(3)
    assert set(vars(plain)) >= {"_now", "_queue", "_eid"}
    assert plain._queue == [(5.0, simpy.events.NORMAL, 0, event)]
    assert next(plain._eid) == 1
    plain._now = 4.0
    assert plain.now == 4.0
    assert (event._ok, event._value) == (True, None)


def test_a_plain_mesa_agent_gets_an_id_of_its_own():
    model = Model(1, 10)
    agents = [kind(model) for kind in (Agent, Agent, mesa.Agent, Agent, mesa.Agent)]
    model = pickle.loads(pickle.dumps(model))
    agents.append(mesa.Agent(model))
    assert [agent.unique_id for agent in agents] == list(range(6))
    assert sorted(agent.unique_id for agent in model.agents) == list(range(6))

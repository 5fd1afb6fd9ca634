"""What the clock gains from SimPy's private queue: timers a second, against its public `step`."""

import time

from crowdproof.core.clock import Clock


class Ticker:
    lets_turns_wait = True

    def __init__(self, delay):
        self.delay = delay

    def step(self):
        return self.delay


def through_step(clock, until):
    while clock.peek() < until:
        clock.step()


def seconds(drive):
    clock = Clock()
    for number in range(1000):
        clock.wake(Ticker(1 + number / 1000), 0)
    began = time.process_time()
    drive(clock, 300)
    return time.process_time() - began


if __name__ == "__main__":
    own, public = (min(seconds(drive) for _ in range(3)) for drive in (Clock.advance, through_step))
    print(f"Clock.advance is {public / own:.1f} times as fast as SimPy's step")

"""The processor time of a whole `crowdproof check demo`, against that of importing Mesa alone."""

import resource
import subprocess
import sys

from timing import verdict

COMMANDS = {
    "check": [sys.executable, "-m", "crowdproof.cli", "check", "demo"],
    "import mesa": [sys.executable, "-c", "import mesa"],
}


def seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> bool:
    rounds = [{name: seconds(command) for name, command in COMMANDS.items()} for _ in range(3)]
    check, mesa = (min(one[name] for one in rounds) for name in COMMANDS)
    print(f"check demo: {check:.2f} s; import mesa: {mesa:.2f} s")
    return verdict("check over importing Mesa", check / mesa, 2, at_most=True)


if __name__ == "__main__":
    sys.exit(not main())

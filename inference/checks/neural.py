"""The two networks as solvers: their settings, their weights on disk, and the cache."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pydantic import NonNegativeInt, model_validator

from ...core.arrays import Floats
from ...core.datasets import cache_folder
from ...core.errors import InputError, SettingError, keys_under
from ...core.settings import InputFile
from ...formats.check import Check
from ..word_vectors import load_word_vectors
from .hardening import AdversarialSentence
from .material import training_material
from .solver import Solver

if TYPE_CHECKING:
    from .features import Encoder
    from .network import ConvNet

Progress = Callable[[float], None] | None

_FORMAT = 1
_FEWEST_CHECKS = 10
_SOURCES = (
    *("data/material.toml", "equations.py", "features.py", "hardening.py", "material.py"),
    *("network.py", "neural.py", "numerals.py", "spelling.py"),
)
"""What the cached weights depend on."""


class _Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    weight_decay: float


_USUAL = _Schedule(3, 3e-4, 4e-4)
_OUT_OF_THE_BOX = _Schedule(5, 3e-3, 4e-4)
# Only the convolution sees the words before an option, and to heed them it has to get well
# beyond the range in which tanh is linear.
_ADVERSARIAL = _Schedule(8, 1e-2, 0.0)


class NetworkSolver(Solver):
    reconstructs: ClassVar[bool]

    repaired: bool = True
    """With word counts, stop words and normalised vectors. `false` is the published model."""
    weights: InputFile | None = None
    """A file from `checks train`. Without one, it trains on generated checks at its first use."""
    vectors: InputFile | None = None
    """A word2vec or GloVe file, in place of WordLlama's vectors."""
    adversarial_training: bool = False
    """Train for longer, and also on checks with an adversarial sentence."""
    seed: NonNegativeInt = 0
    """Seeds the training."""

    @model_validator(mode="after")
    def _suits_its_weights(self) -> Self:
        if self.weights:
            with keys_under("weights"):
                trained = _description(self.weights)
            if trained["kind"] != self.registered_as:
                raise SettingError(("weights",), f"{self.weights} is for {trained['kind']}")
            for key in ("repaired", "adversarial_training"):
                # The file decides these, unless they are asked for and it cannot give them.
                if key in self.model_fields_set and getattr(self, key) != trained[key]:
                    problem = f"{self.weights} was trained with {key}: {json.dumps(trained[key])}"
                    raise SettingError((key,), problem)
                vars(self)[key] = trained[key]
        return self

    def score(self, text: str, options: Sequence[str]) -> Floats:
        stamps = tuple(path.stat().st_mtime_ns for path in self.input_files())
        return _network(self.replace(kind="", spell_check=False), stamps).score(text, options)

    def train(
        self,
        checks: Sequence[Check],
        out: str | Path,
        *,
        epochs: int | None = None,
        progress: Progress = None,
    ) -> Self:
        """Train from scratch, save the weights as safetensors, and give a solver that uses them."""
        if len(checks) < _FEWEST_CHECKS:
            raise InputError(f"training needs at least {_FEWEST_CHECKS} checks, not {len(checks)}")
        self._save(self._fit(checks, _USUAL, epochs, progress), Path(out))
        return self.replace(weights=Path(out).resolve())

    def _fit(
        self,
        checks: Sequence[Check],
        schedule: _Schedule,
        epochs: int | None = None,
        progress: Progress = None,
    ) -> "ConvNet":
        from .network import train_network

        if self.adversarial_training:
            schedule = _ADVERSARIAL
            checks = [*checks, *map(AdversarialSentence(seed=self.seed).apply, checks)]
        steps: dict[str, Any] = schedule._replace(epochs=epochs or schedule.epochs)._asdict()
        return train_network(self.encoder(), checks, seed=self.seed, progress=progress, **steps)

    def encoder(self) -> "Encoder":
        """What turns a check into word vectors and features, before any weights."""
        from .features import Encoder

        vectors = load_word_vectors(self.vectors)
        return Encoder(vectors, reconstructs=self.reconstructs, repaired=self.repaired)

    def _describe(self) -> dict[str, Any]:
        table = load_word_vectors(self.vectors).table
        return {
            "format": _FORMAT,
            "kind": self.registered_as,
            "repaired": self.repaired,
            "adversarial_training": self.adversarial_training,
            "seed": self.seed,
            "vectors": self.vectors.name if self.vectors else "WordLlama",
            "vectors_sha256": sha256(table[:: len(table) // 1000 + 1].tobytes()).hexdigest(),
        }

    def _save(self, network: "ConvNet", path: Path) -> None:
        from safetensors.torch import save

        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(save(network.weights, {"crowdproof": json.dumps(self._describe())}))
        partial.replace(path)

    def _load(self, path: Path) -> "ConvNet":
        from safetensors.torch import load

        from .network import ConvNet

        trained = _description(path)
        if trained["vectors_sha256"] != self._describe()["vectors_sha256"]:
            raise InputError(
                f"{path} was trained on other word vectors ({trained['vectors']}). "
                "Set `vectors` as it was set for training."
            )
        network = ConvNet(self.encoder(), load(path.read_bytes()))
        if not network.is_whole():
            raise InputError(f"{path} is damaged. Train it again.")
        return network

    def _out_of_the_box(self) -> "ConvNet":
        from filelock import FileLock

        recipe = sha256(json.dumps(self._describe()).encode())
        for name in _SOURCES:
            recipe.update(files(__package__).joinpath(name).read_bytes())
        name = f"{self.registered_as}-{recipe.hexdigest()[:16]}.safetensors"
        path = cache_folder() / "solvers" / name
        network = None
        # A cache that cannot be written to costs only time.
        with suppress(OSError), FileLock(path.with_suffix(".lock")):
            with suppress(InputError):
                return self._load(path)
            network = self._fit(training_material(), _OUT_OF_THE_BOX)
            self._save(network, path)
        return network or self._fit(training_material(), _OUT_OF_THE_BOX)


class BCNN(NetworkSolver, kind="bcnn"):
    """A convolutional network that compares the text with each option (Yin et al. 2016)."""

    reconstructs = False


class ACEasyPass(NetworkSolver, kind="ac_easypass"):
    """BCNN with weighted feature reconstruction (Pei et al. 2020)."""

    reconstructs = True


@lru_cache(maxsize=8)
def _network(solver: NetworkSolver, stamps: tuple[int, ...]) -> "ConvNet":
    return solver._load(solver.weights) if solver.weights else solver._out_of_the_box()


def _description(path: Path) -> dict[str, Any]:
    from safetensors import SafetensorError, safe_open

    keys = ("format", "kind", "repaired", "adversarial_training", "vectors", "vectors_sha256")
    try:
        with safe_open(path, "numpy") as file:
            saved = json.loads(file.metadata()["crowdproof"])
        description = {key: saved[key] for key in keys}
    except (SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} does not hold weights from `checks train`") from None
    if description["format"] != _FORMAT:
        raise InputError(f"{path} is from another version of crowdproof. Train it again.")
    return description

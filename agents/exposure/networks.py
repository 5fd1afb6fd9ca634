"""Who is whose neighbour: networkx's generators, or an edge list."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, JsonValue

from ...core.arrays import Ints
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.kinds import ByName, Kind
from ...core.settings import InputFile
from ...core.streams import Stream
from ...core.units import Share
from ...formats.edges import read_edges

MOST_EDGES = 20_000_000


class SocialNetwork(Kind):
    family = "network"

    @abstractmethod
    def edges(self, names: Sequence[str | None], stream: Stream) -> Ints:
        """[edge, end]: places among the accounts of time 0, which have these names."""


class EdgeList(SocialNetwork, kind="edges"):
    """Edges from a file. Each joins two accounts both ways."""

    file: InputFile
    """A table of `source` and `target`: accounts' names, or their places from 0 at time 0."""

    def edges(self, names: Sequence[str | None], stream: Stream) -> Ints:
        with keys_under("file"):
            return read_edges(self.file, names)


class Generated(SocialNetwork):
    """Accounts are placed at random, so that populations mix."""

    @abstractmethod
    def graph(self, nx: Any, count: int, seed: int) -> Any: ...

    def edges(self, names: Sequence[str | None], stream: Stream) -> Ints:
        import networkx as nx

        try:
            graph = self.graph(nx, len(names), stream.child("graph").key % 2**32)
        except (nx.NetworkXException, TypeError, ValueError) as error:
            raise InputError(f"no such network of {len(names):,} accounts: {error}") from None
        if len(graph) != len(names):
            raise InputError(f"it has {len(graph):,} nodes, for {len(names):,} accounts")
        ends = np.array(list(nx.convert_node_labels_to_integers(graph).edges()), dtype=np.int64)
        return stream.generator("places").permutation(len(names))[ends.reshape(-1, 2)]


class OfDegree(Generated):
    degree: int = Field(6, ge=2)
    """The mean number of neighbours."""

    def edges(self, names: Sequence[str | None], stream: Stream) -> Ints:
        if self.degree * len(names) / 2 > MOST_EDGES:
            raise SettingError(("degree",), f"a network is limited to {MOST_EDGES:,} edges")
        if self.degree >= len(names):
            raise SettingError(("degree",), f"there are only {len(names):,} accounts at time 0")
        return super().edges(names, stream)


class SmallWorld(OfDegree, kind="small_world"):
    """Watts and Strogatz's ring of neighbours, with some edges moved at random."""

    degree: int = Field(6, ge=2, multiple_of=2)
    """The mean number of neighbours. It is even."""
    rewire: Share = 0.1
    """The probability that an edge is moved."""

    def graph(self, nx: Any, count: int, seed: int) -> Any:
        return nx.watts_strogatz_graph(count, self.degree, self.rewire, seed=seed)


class ScaleFree(OfDegree, kind="scale_free"):
    """Barabási and Albert's preferential attachment, in which a few accounts are hubs."""

    degree: int = Field(6, ge=2, multiple_of=2)
    """The mean number of neighbours. It is even."""

    def graph(self, nx: Any, count: int, seed: int) -> Any:
        return nx.barabasi_albert_graph(count, self.degree // 2, seed=seed)


class RandomEdges(OfDegree, kind="random"):
    """Erdős and Rényi's network, in which any two accounts are as likely to be joined."""

    def graph(self, nx: Any, count: int, seed: int) -> Any:
        return nx.gnm_random_graph(count, count * self.degree // 2, seed=seed)


class AnyGenerator(Generated, kind="networkx"):
    """Any of networkx's graph generators."""

    generator: str
    """Its name, such as `powerlaw_cluster_graph`."""
    arguments: dict[str, JsonValue] = {}
    """Its arguments. `n` and `seed` are given to it if it takes them."""

    def graph(self, nx: Any, count: int, seed: int) -> Any:
        choices = [name for name in vars(nx.generators) if name.endswith("_graph")]
        if self.generator not in choices:
            raise ValueError(
                f"networkx has no {self.generator}. {suggest(self.generator, choices)}"
            )
        make = getattr(nx.generators, self.generator)
        own = {"n": count, "seed": seed}
        taken = {name: own[name] for name in own if name in signature(make).parameters}
        return make(**(taken | self.arguments))


def _a_file_alone(value: Any) -> Any:
    is_file = isinstance(value, str | Path) and "." in str(value) and ".py:" not in str(value)
    if is_file or (isinstance(value, Mapping) and list(value) == ["file"]):
        return {"kind": "edges", "file": value if is_file else value["file"]}
    return value


NetworkField = Annotated[SocialNetwork, ByName("network"), BeforeValidator(_a_file_alone)]

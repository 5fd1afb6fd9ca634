import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from crowdproof.core import datasets
from crowdproof.core.errors import InputError

CONTENT = b"item,worker,label\n1,2,3\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set whose files are in `tmp_path / "site"`, served on this machine."""
    (tmp_path / "site").mkdir()
    monkeypatch.delenv("CROWDPROOF_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(datasets, "cache_folder", lambda: tmp_path / "cache")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield datasets.Dataset(
            "", "labels/tiny", url, {"label.csv": hashlib.sha256(CONTENT).hexdigest()}
        )
        server.shutdown()


def test_a_file_is_downloaded_once(served, tmp_path):
    (tmp_path / "site/label.csv").write_bytes(CONTENT)
    assert served.fetch("label.csv").read_bytes() == CONTENT
    (tmp_path / "site/label.csv").unlink()
    assert served.fetch("label.csv") == tmp_path / "cache/labels/tiny/label.csv"


@pytest.mark.parametrize("content", [None, b"something else"])
def test_a_failed_download_gives_the_address_and_the_folder(served, tmp_path, content):
    if content:
        (tmp_path / "site/label.csv").write_bytes(content)
    with pytest.raises(InputError) as refusal:
        served.fetch("label.csv")
    assert served.url + "label.csv" in str(refusal.value)
    assert str(tmp_path / "cache/labels/tiny") in str(refusal.value)
    assert ("SHA-256" in str(refusal.value)) == bool(content)
    assert not (tmp_path / "cache/labels/tiny/label.csv").exists()


def test_the_users_own_folder_comes_first(served, tmp_path, monkeypatch):
    own = tmp_path / "own/labels/tiny/label.csv"
    own.parent.mkdir(parents=True)
    own.write_bytes(CONTENT)
    monkeypatch.setenv("CROWDPROOF_DATA", str(tmp_path / "own"))
    assert served.fetch("label.csv") == own
    own.write_bytes(CONTENT + b"4,5,6\n")
    with pytest.raises(InputError, match="not the published file"):
        served.fetch("label.csv")


def test_the_listed_hashes_are_those_of_the_public_files(data):
    for dataset in datasets.datasets().values():
        for name, digest in dataset.files.items():
            assert hashlib.sha256((data / dataset.folder / name).read_bytes()).hexdigest() == digest

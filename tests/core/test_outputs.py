import os
import shutil
from pathlib import Path

import pytest

from crowdproof.core.errors import InputError
from crowdproof.core.outputs import LEDGER, Folder, write_files

RESULTS = {"a.csv": "1", "deep/b[1].csv": "2", "report.html": "3"}


def test_finished_results_need_force(tmp_path):
    Folder(tmp_path).save(RESULTS, force=False)
    with pytest.raises(InputError, match="--force"):
        Folder(tmp_path).save(RESULTS, force=False)
    Folder(tmp_path).save(dict.fromkeys(RESULTS, "new"), force=True)
    assert {(tmp_path / name).read_text() for name in RESULTS} == {"new"}


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("is_edit", [False, True])
def test_a_users_file_survives_force(tmp_path, name, is_edit):
    if is_edit:
        Folder(tmp_path).save(RESULTS, force=False)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="edited since" if is_edit else "not crowdproof's"):
        Folder(tmp_path).save(RESULTS, force=True)
    Folder(tmp_path).remove(["**/*"])
    assert (tmp_path / name).read_text() == "mine"


def test_a_kill_at_any_write_needs_no_force(tmp_path, monkeypatch):
    """A copy of the folder, taken as a file is about to be renamed, is what a kill leaves."""
    rename, copies = Path.replace, []

    def copy_then_rename(self, target):
        copies.append(shutil.copytree(tmp_path / "out", tmp_path / str(len(copies))))
        return rename(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_then_rename)
        Folder(tmp_path / "out").save(RESULTS, force=False)
    assert len(copies) == 3
    for copy in copies:
        with (copy / LEDGER).open("a") as ledger:
            ledger.write('\n["cut sh')
        Folder(copy).save(RESULTS, force=False)
        assert Folder(copy).own(["**/*"]) == sorted(RESULTS)


def test_another_commands_finished_table_needs_force(tmp_path):
    Folder(tmp_path).save({"a.csv": "1", "last.csv": "2"}, force=False)
    with pytest.raises(InputError, match="--force"):
        Folder(tmp_path).save(RESULTS, force=False)


def test_an_input_is_never_replaced_or_removed(tmp_path):
    Folder(tmp_path).save(RESULTS, force=False)
    folder = Folder(tmp_path, [tmp_path / "deep" / ".." / "a.csv"])
    with pytest.raises(InputError, match="is an input"):
        folder.check(RESULTS, force=True)
    folder.remove(["**/*"])
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", LEDGER}


def test_a_named_file_is_written_through_its_link_or_pipe(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_files({tmp_path / "link": "one", tmp_path / "pipe": "two"})
    assert ((tmp_path / "real").read_text(), os.read(reader, 9)) == ("one", b"two")
    os.close(reader)


def test_named_files_appear_together_or_not_at_all(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_files({tmp_path / "first": "1", tmp_path / "absent" / "second": "2"})
    assert not list(tmp_path.iterdir())

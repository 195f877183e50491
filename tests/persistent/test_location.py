"""Saves in a program that PyInstaller has built, which it marks with `sys._MEIPASS`."""

import sys
from pathlib import Path

import platformdirs
import pytest

from architect import SubsystemManager
from architect.persistent import SaveError, Store, save_path


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    (tmp_path / 'bundle').mkdir()
    monkeypatch.setattr(sys, '_MEIPASS', str(tmp_path / 'bundle'), raising=False)
    monkeypatch.setenv('ARCHITECT_DATA_DIR', str(tmp_path / 'data'))
    monkeypatch.chdir(tmp_path)
    return tmp_path / 'bundle'


def test_a_game_that_is_not_built_keeps_its_paths(tmp_path, monkeypatch):
    monkeypatch.setenv('ARCHITECT_DATA_DIR', str(tmp_path))
    assert (save_path('a.db'), save_path('a.db', 'game')) == (Path('a.db'), Path('game/a.db'))


def test_relative_paths_and_those_in_the_bundle_move_to_the_data_folder(bundle, tmp_path):
    assert save_path('deep/a.db') == save_path(bundle / 'deep/a.db') == tmp_path / 'data/deep/a.db'
    assert (tmp_path / 'data/deep').is_dir()
    assert save_path(tmp_path / 'b.db') == tmp_path / 'b.db'
    assert save_path(':memory:') == Path(':memory:')


def test_the_folder_is_named_after_the_program(bundle, tmp_path, monkeypatch):
    monkeypatch.delenv('ARCHITECT_DATA_DIR')
    monkeypatch.setattr(platformdirs, 'user_data_dir', lambda name, appauthor: tmp_path / name)
    monkeypatch.setattr(sys, 'executable', str(tmp_path / 'Dr. Zoë.exe'))
    assert save_path('a.db') == tmp_path / 'Dr. Zoë' / 'a.db'


def test_the_confs_file_and_a_store_of_the_same_name_are_one_file(bundle, tmp_path):
    (bundle / 'conf.py').write_text("SAVE_FILE = 'saves.db'")
    with SubsystemManager(conf=bundle) as manager, Store('saves.db') as own:
        assert manager.get(Store).path == own.path == tmp_path / 'data/saves.db'


def test_a_save_in_the_old_place_is_copied_once_with_its_log(bundle, tmp_path):
    with Store(tmp_path / 'old.db') as old:
        old.set('gold', 1)
        with Store('old.db') as moved:
            assert moved.get('gold') == 1
            moved.set('gold', 2)
        with Store('old.db') as moved:
            assert (moved.get('gold'), old.get('gold')) == (2, 1)


def test_a_data_folder_that_cannot_be_made_is_a_save_error(bundle, tmp_path):
    (tmp_path / 'data').touch()
    with pytest.raises(SaveError, match='Set ARCHITECT_DATA_DIR'):
        Store('a.db')

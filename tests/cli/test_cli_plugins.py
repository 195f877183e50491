import re

PLUGIN = "'''Of the module.'''\nfrom architect import *\n@Plugin({})\nclass It(PluginBase):\n    {}\n"


def test_plugins_lists_the_bundled_ones_outside_a_project(architect):
    result = architect('plugins')
    assert (result.returncode, result.stderr) == (0, '')
    assert "The project's" not in result.stdout
    assert re.search(r'\$vendor.attributes +1.0.0 +A character.*\n +needs stats>=1.0, health>=1.0\n', result.stdout)


def test_plugins_lists_the_projects_and_installed_ones_and_goes_on_past_the_broken(architect, tmp_path, monkeypatch):
    files = {
        'game/conf.py': '',
        'game/plugins/broken.py': '1 / 0',
        'game/plugins/helpers.py': '',
        'game/plugins/quits.py': 'raise SystemExit(3)',
        'game/plugins/sky.py': PLUGIN.format("'weather', '1.2.0', deps={'tide': '>=2'}", "'''Storms.\n\nMore.'''"),
        'site/acme_tide.py': PLUGIN.format("'tide', '2.0'", 'pass'),
        'site/acme-1.dist-info/METADATA': 'Name: acme\nVersion: 1\n',
        'site/acme-1.dist-info/entry_points.txt': '[architect.plugins]\ntide = acme_tide\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, 'utf-8')
    monkeypatch.setenv('PYTHONPATH', str(tmp_path / 'site'))
    result = architect('plugins', cwd=tmp_path / 'game')
    own, installed, bundled, _ = result.stdout.split('\n\n')
    assert own.splitlines() == [
        "The project's",
        "  $user.broken                can't be loaded",
        "  $user.quits                 can't be loaded",
        '  $user.sky (weather)  1.2.0  Storms.',
        '                              needs tide>=2',
    ]
    assert re.search(r'\n  tide +2.0 +Of the module.', installed)
    assert '$vendor.stats' in bundled
    assert "$user.broken can't be loaded.\nZeroDivisionError" in result.stderr
    assert 'broken.py:1' in result.stderr
    assert result.returncode == 0


def test_plugins_refuses_a_folder_that_is_no_project(architect):
    result = architect('plugins', 'nowhere')
    assert (result.returncode, result.stdout) == (1, '')
    assert 'nowhere' in result.stderr

"""Tells PyInstaller what it can't see: modules that are imported by name, metadata, and source that is read."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from PyInstaller.utils.hooks import collect_all, collect_data_files, copy_metadata

_IMPORTED_PLAINLY = 'cli', 'testing', '__main__'


def hook(api: Any) -> None:
    folder, excluded = Path(api.__file__).parent, api.analysis.excludes
    names = [path.relative_to(folder).with_suffix('').parts for path in sorted(folder.rglob('*.py'))]
    modules = ['.'.join(['architect', *name]).removesuffix('.__init__') for name in names]
    api.add_imports(*(name for name in modules if name.partition('.')[2].partition('.')[0] not in _IMPORTED_PLAINLY))
    api.add_datas(copy_metadata('architect-ecs'))
    unused_data = ['inspector'] if 'architect.inspector.server' in excluded else []
    api.add_datas(collect_data_files('architect', excludes=unused_data))

    for point in entry_points(group='architect.plugins'):
        if point.dist and (package := point.module.partition('.')[0]) not in excluded:
            datas, binaries, imports = collect_all(package)
            api.add_datas(datas + copy_metadata(point.dist.name))
            api.add_binaries(binaries)
            api.add_imports(*imports)

    # Inlined and compiled queries are made from their source. Any package that imports Architect may have some.
    users = {user for module in modules for user in api.module_graph.get_code_using(module)}
    for package in {'architect', *(user.partition('.')[0] for user in users)}:
        api.set_module_collection_mode(package, 'pyz+py')

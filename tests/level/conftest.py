import textwrap
from contextlib import ExitStack
from pathlib import Path

import pytest

from architect import SubsystemManager
from architect.level import DataError


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Each test works in an empty folder. `write(name, content)` dedents text, and writes bytes as they are."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).lstrip('\n').encode()
        )
        return name

    return write


@pytest.fixture
def boot(write):
    """`boot(templates, *sources, **conf)` starts a manager with that text as its templates, in t.yaml."""
    with ExitStack() as stack:
        yield lambda templates, *sources, **conf: stack.enter_context(
            SubsystemManager(*sources, conf={'TEMPLATES': [write('t.yaml', templates)], **conf})
        )


@pytest.fixture
def mistakes():
    """The problems that a call raises, as text."""

    def of(call, *args, **kwargs):
        with pytest.raises(DataError) as caught:
            call(*args, **kwargs)
        return [str(problem) for problem in caught.value.problems]

    return of

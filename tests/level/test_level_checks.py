import pytest

from architect import Component, Subsystem, UsageError
from architect.level import Templates


@Component
class Voice:
    sound: str = ''


SOUNDS = {'growl': 1}


@Subsystem
class Sounds:
    def __init__(self, templates: Templates):
        templates.check_field(Voice, 'sound', SOUNDS.__getitem__)


def test_a_check_lasts_as_long_as_the_subsystem_that_made_it(boot, write, mistakes):
    manager = boot('wolf: {components: [Voice], sound: growl}', Voice, Sounds)
    templates, more = manager.get(Templates), write('more.yaml', 'cat:\n  extends: wolf\n  sound: purr')
    assert mistakes(templates.load, more) == ["more.yaml:3: cat.sound: there is no 'purr'."]
    manager.remove_subsystem(Sounds)
    templates.load(more)
    assert 'cat' in templates


def test_a_check_of_a_field_that_is_not_there_is_refused(boot):
    with pytest.raises(UsageError, match="Did you mean 'sound'"):
        boot('', Voice).get(Templates).check_field(Voice, 'suond', print)

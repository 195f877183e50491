import pytest

from architect import DeclarationError, Event


def test_an_event_value_without_a_type_is_refused():
    with pytest.raises(DeclarationError, match='"hp: int = '):

        class Healed(Event):
            hp = 10

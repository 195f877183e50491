import pytest

from architect import AfterReturning, Aspect, DeclarationError, Subsystem, SubsystemManager


def test_advice_that_takes_an_unknown_name_is_a_boot_error():
    @Subsystem
    class Combat:
        def hurt(self, amount): ...

    @Aspect(Combat)
    class Log:
        @AfterReturning('hurt')
        def note(self, amount: int): ...

    with pytest.raises(DeclarationError, match='It may take: call, result'):
        SubsystemManager(Combat, Log).start()

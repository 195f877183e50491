import pytest

from architect import (
    DeclarationError,
    Entity,
    Plugin,
    PluginBase,
    Remote,
    Subsystem,
    SubsystemServer,
    UsageError,
    World,
)
from architect.level import DataError, DataFiles
from architect.persistent import restore, snapshot
from architect.plugins.dialogue import (
    Choice,
    Dialogue,
    DialogueCondition,
    DialogueEffect,
    DialogueProgress,
    DialogueSystem,
    Line,
)
from architect.plugins.inventory import GOLD, Gone, Inventory, NoRoom, NotOffered, SlotInventory
from architect.remote import Caller, Refused, Rpc
from architect.testing import connect

SMITH = """\
smith:
  hello:
    text: What is it?
    choices:
      - {text: Work?, next: job}
      - text: A key.
        if: {has_item: {gold: 10}}
        unless: {flag: served}
        do: {set_flag: served, take_item: {gold: 10}, give_item: key}
        next: thanks
      - No
  job:
    text: Kill the dragon.
    choices:
      - {text: Forget me., do: {clear_flag: served}, next: hello}
  thanks: Mind how you go.
"""


@pytest.fixture
def start(start_manager, tmp_path):
    def start(*sources, script=SMITH, side='server'):
        (tmp_path / 'items.yaml').write_text('key:')
        (tmp_path / 'talk.yaml').write_text(script)
        files = {'inventory': {'files': [tmp_path / 'items.yaml']}, 'dialogue': {'files': [tmp_path / 'talk.yaml']}}
        return start_manager(*sources, conf={'PLUGINS': ['$vendor.dialogue'], 'PLUGIN_SETTINGS': files}, side=side)

    return start


def meet(game, gold=25, slots=2):
    hero = game.world.spawn(SlotInventory(slots, starting_items={GOLD: gold}))
    return game.get(DialogueSystem), hero, game.world.spawn(Dialogue('smith'))


def texts(line):
    return [choice.text for choice in line.choices]


def test_a_choice_sets_off_its_effects_and_leads_on(start):
    dialogues, hero, smith = meet(game := start())
    choices = [Choice(0, 'Work?'), Choice(1, 'A key.'), Choice(2, 'No')]
    assert dialogues.talk(hero, smith) == Line('hello', 'What is it?', choices)
    assert dialogues.choose(hero, smith, 1) == Line('thanks', 'Mind how you go.', [])
    bag = game.world.get(hero, Inventory)
    assert (bag.count(GOLD), bag.count('key')) == (15, 1)
    assert dialogues.talk(hero, smith).choices == [choices[0], choices[2]]
    dialogues.choose(hero, smith, 0)
    assert dialogues.choose(hero, smith, 3).choices == choices
    assert dialogues.choose(hero, smith, 2) is None


def test_a_choice_that_is_missing_closed_or_stale_is_refused(start):
    dialogues, hero, smith = meet(game := start())

    def refuses(choice):
        with pytest.raises(NotOffered):
            dialogues.choose(hero, smith, choice)

    refuses(0)  # the talk hasn't begun
    dialogues.talk(hero, smith)
    game.world.get(hero, Inventory).remove_item(GOLD, 16)
    for choice in (-1, 1, 3, 10**30):
        refuses(choice)
    dialogues.choose(hero, smith, 0)
    refuses(0)  # a double click
    assert dialogues.talk(hero, smith).id == 'job'


def test_a_refused_effect_undoes_the_others_and_keeps_the_place(start):
    dialogues, hero, smith = meet(game := start(), slots=1)
    dialogues.talk(hero, smith)
    with pytest.raises(NoRoom):
        dialogues.choose(hero, smith, 1)
    assert game.world.get(hero, Inventory).count(GOLD) == 25
    assert game.world.get(hero, DialogueProgress) == DialogueProgress({'smith': 'hello'})


def test_each_player_keeps_a_place_and_flags_across_a_load(start):
    dialogues, hero, smith = meet(game := start())
    other = game.world.spawn()
    for choice in (1, 0):
        dialogues.talk(hero, smith)
        dialogues.choose(hero, smith, choice)
    restore(game, snapshot(game))
    assert (dialogues.talk(hero, smith).id, dialogues.talk(other, smith).id) == ('job', 'hello')
    dialogues.leave(hero, smith)
    assert texts(dialogues.talk(hero, smith)) == ['Work?', 'No']


def test_a_place_that_an_edit_removed_starts_over(start, tmp_path):
    dialogues, hero, smith = meet(game := start())
    dialogues.talk(hero, smith)
    (tmp_path / 'talk.yaml').write_text('smith: {closed: Go away.}')
    game.get(DataFiles).reload()
    with pytest.raises(NotOffered):
        dialogues.choose(hero, smith, 0)
    assert dialogues.talk(hero, smith) == Line('closed', 'Go away.', [])


def test_games_and_plugins_add_rules_whose_values_are_read_by_annotation(start):
    @Plugin('levels')
    class Levels(PluginBase):
        @DialogueCondition('level')
        def has_level(self, value: int = 1):
            return value <= 3

    @Subsystem
    class Magic:
        def __init__(self, world: World):
            self.world = world

        @DialogueEffect('vanish')
        def vanish(self, npc):
            self.world.despawn(npc)

    script = """
    smith:
      hello:
        text: Well?
        choices:
          - {text: Boo, if: [level, {level: 3}], do: vanish, next: hello}
          - {text: Bow, if: {level: 4}}
    """
    game = start(Levels, Magic, script=script)
    game.request_reset()
    game.tick()
    dialogues, hero, smith = meet(game)
    assert texts(dialogues.talk(hero, smith)) == ['Boo']
    assert dialogues.choose(hero, smith, 0) is None
    with pytest.raises(Gone):
        dialogues.talk(hero, smith)


def test_a_rule_with_a_taken_name_or_a_strange_parameter_stops_the_boot(start):
    @Subsystem
    class Twin:
        @DialogueCondition('flag')
        def flag(self): ...

    @Subsystem
    class Strange:
        @DialogueEffect('heal')
        def heal(self, hero): ...

    with pytest.raises(DeclarationError, match=r'so does DialogueSystem\._has_flag'):
        start(Twin)
    with pytest.raises(DeclarationError, match='It may take: player, npc, value'):
        start(Strange)


def test_every_mistake_in_a_dialogue_file_names_its_line(start):
    script = """smith:
  hello:
    text: Well?
    choices:
      - {text: a, next: helo}
      - {text: b, if: gold > 5}
      - {text: c, do: {give_item: kye}}
      - {text: d, do: {take_item: {gold: -5}}}
      - {text: e, do: set_flag}
      - {text: f, unles: {flag: x}}
      - {next: hello}
      - {text: g, if: {set_flag: x}}
      - {text: Well, then}
      - {text: h, if: {flag: [x, y]}}
  blank:
empty:
"""
    with pytest.raises(DataError) as caught:
        start(script=script)
    assert [(each.file.name, each.line) for each in caught.value.problems] == [('talk.yaml', n) for n in range(5, 17)]
    assert all(f'Did you mean {name!r}?' in str(caught.value) for name in ('hello', 'key', 'unless'))


def test_a_misspelt_dialogue_fails_at_the_spawn(start):
    with pytest.raises(UsageError, match="Did you mean 'smith'"):
        start().world.spawn(Dialogue('smiht'))


def test_a_client_gets_the_line_with_its_open_choices_and_no_flags(start):
    @SubsystemServer
    class Talk:
        def __init__(self, dialogues: DialogueSystem):
            self.dialogues = dialogues

        @Remote
        def talk(self, caller: Caller, npc: Entity) -> Line:
            return self.dialogues.talk(caller.entity, npc)

        @Remote
        def choose(self, caller: Caller, npc: Entity, choice: int) -> Line | None:
            return self.dialogues.choose(caller.entity, npc, choice)

    server, client = start(Talk), start(Talk, side='client')
    cable, rpc = connect(server, client), client.get(Rpc)
    _, cable.caller.entity, smith = meet(server, gold=0)
    assert cable.result(rpc.invoke('Talk.talk', smith)).choices == [Choice(0, 'Work?'), Choice(2, 'No')]
    with pytest.raises(Refused, match='no such choice'):
        cable.result(rpc.invoke('Talk.choose', smith, 1))
    assert cable.result(rpc.invoke('Talk.choose', smith, 2)) is None
    assert client.world.has(smith, Dialogue)
    assert not len(client.world.query(DialogueProgress))

"""Random trees, whose hooks refuse, raise and make requests at random."""

import copy
import random

import pytest

from architect.fsm import StateNode, StateTree


class Boom(Exception):
    pass


class Unruly(StateNode):
    def can_enter(self):
        return self.tree.owner.chance.random() < 0.8

    can_exit = can_enter

    def enter(self):
        game = self.tree.owner
        assert game.stack == self.path.split('/')[:-1]
        game.stack.append(self.name)
        self.meddle('+')

    def exit(self):
        assert self.tree.owner.stack.pop() == self.name
        self.meddle('-')

    def update(self, dt):
        assert self.name in self.tree.owner.stack
        self.meddle('')

    def meddle(self, sign):
        game = self.tree.owner
        self.context['calls'] = self.context.get('calls', 0) + 1
        game.log.append((sign, self.path, self.context['calls']))
        roll = game.chance.random()
        if roll < 0.15:
            game.act(self)
        if roll < 0.03:
            raise Boom


class Game:
    def __init__(self, seed):
        self.chance, self.names, self.stack, self.log = random.Random(seed), [], [], []
        self.tree = StateTree(self.grow(depth=3))
        self.tree.owner = self

    def grow(self, depth):
        nodes = []
        for _ in range(self.chance.randint(1, 3)):
            self.names.append(name := f's{len(self.names)}')
            children = self.grow(depth - 1) if depth and self.chance.random() < 0.5 else []
            on = {self.chance.choice('xy'): self.chance.choice(self.names)}
            nodes.append(Unruly(name, children, on=on, then=self.chance.choice([None, None, *self.names[-2:]])))
        return nodes

    def act(self, node):
        tree, pick = self.tree, self.chance.choice
        moves = [node.finish, lambda: tree.go_to(pick(self.names)), lambda: tree.send(pick('xy')), tree.start]
        pick([*moves * 3, tree.stop])()

    def play(self, steps):
        for _ in range(steps):
            try:
                if self.chance.random() < 0.5:
                    self.tree.update(1)
                else:
                    self.act(self.chance.choice(self.tree.active or [self.tree['s0']]))
            except Boom as error:
                assert 'Assertion' not in str(vars(error))  # noqa: PT017 - a hook's own check may hide behind it
            assert self.tree.state.path == self.tree.path == '/'.join(self.stack)
            assert not (self.tree.active and self.tree.active[-1].children)


@pytest.mark.parametrize('seeds', [range(start, start + 50) for start in (0, 50, 100)])
def test_enters_and_exits_always_nest_and_pair(seeds):
    for seed in seeds:
        game = Game(seed)
        game.play(60)
        game.chance.random = lambda: 0.5  # no more meddling
        game.tree.stop()
        assert game.stack == []


def test_a_resumed_tree_does_what_the_original_would():
    for seed in range(100):
        original, twin = Game(seed), Game(seed)
        original.play(25)
        twin.tree.resume(copy.deepcopy(original.tree.state))
        twin.chance.setstate(original.chance.getstate())
        twin.stack, twin.log = list(original.stack), list(original.log)
        original.play(25)
        twin.play(25)
        assert (twin.log, twin.tree.state) == (original.log, original.tree.state)

"""Counts the animals each tick, and plots the counts in the terminal at the end."""

from architect import Sched, Subsystem, World

from .model import Sheep, Wolf

COLUMNS, ROWS = 72, 16


@Subsystem
class Census:
    def __init__(self, world: World) -> None:
        self.world = world
        self.counts: list[tuple[int, int]] = []

    @Sched.Tick('AfterUpdate')
    def count(self) -> None:
        self.counts.append((len(self.world.query(Sheep)), len(self.world.query(Wolf))))

    def on_destroy(self) -> None:
        if not self.counts:
            return
        samples = [self.counts[column * len(self.counts) // COLUMNS] for column in range(COLUMNS)]
        top = max(map(max, samples)) or 1
        for row in range(ROWS, -1, -1):
            levels = ([round(count * ROWS / top) == row for count in sample] for sample in samples)
            print(
                f'{round(top * row / ROWS):>6} |',
                ''.join('W' if wolf else 's' if sheep else ' ' for sheep, wolf in levels),
            )
        sheep, wolves = self.counts[-1]
        print(f'After {len(self.counts):,} ticks: {sheep:,} sheep (s) and {wolves:,} wolves (W).')

"""A bar for each case that was measured at 100,000 entities beside esper."""

from matplotlib.figure import Figure

from .harness import measured

SIZE = ', 100,000'


def draw(path: str) -> None:
    speeds = {
        name.removesuffix(SIZE): 1 / outcome.ratios['esper']
        for name, outcome in measured.items()
        if name.endswith(SIZE) and 'esper' in outcome.ratios
    }
    names = sorted(speeds, key=speeds.__getitem__)
    figure = Figure(figsize=(7, 0.3 * len(names) + 1), layout='constrained')
    axes = figure.subplots()
    colours = ['#3b7dd8' if speeds[name] >= 1 else '#d8703b' for name in names]
    bars = axes.barh(names, [speeds[name] - 1 for name in names], left=1, color=colours)
    axes.bar_label(bars, [f'{speeds[name]:.{0 if speeds[name] >= 10 else 2}f}' for name in names], padding=3)
    axes.axvline(1, color='black', linewidth=1)
    axes.set(xscale='log', xlim=(0.3, 400), xlabel="Times esper's speed, at 100,000 entities")
    axes.xaxis.set_major_formatter('{x:g}')
    axes.spines[['top', 'right']].set_visible(False)
    figure.savefig(path, dpi=90)

"""The part of the UI that needs pygame. It loads once there is a window.

pygame_gui paints panels, buttons and bars. Placing, clipping and the order of drawing are done here, because its layers
let the children of one screen show through the next. So is editing text, because its entry has only one font and no
IME, and fails on a character of no width.

`WindowUi` has a `WidgetTree` for each open screen. Start at `base.py` for how a widget is measured, placed and drawn.
"""

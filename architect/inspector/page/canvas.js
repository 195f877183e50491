// A canvas that stays sharp at any size and pixel density, and follows the theme.

/** Returns `redraw`, which calls `paint(context, width, height, color)` in the next frame. Units are CSS pixels. */
export function painter(canvas, paint) {
  let queued = false;

  function draw() {
    queued = false;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const style = getComputedStyle(canvas);
    const context = canvas.getContext('2d');
    context.scale(canvas.width / width, canvas.height / height);
    context.font = `10px ${style.fontFamily}`;
    paint(context, width, height, (name) => style.getPropertyValue(`--${name}`));
  }

  function redraw() {
    if (!queued) requestAnimationFrame(draw);
    queued = true;
  }

  new ResizeObserver(redraw).observe(canvas);
  canvas.addEventListener('theme', redraw);
  return redraw;
}

// One listener serves all the canvases, so that a removed one can be freed.
matchMedia('(prefers-color-scheme: light)').addEventListener('change', () => {
  for (const canvas of document.querySelectorAll('canvas')) canvas.dispatchEvent(new Event('theme'));
});

/** Returns round numbers from `low` to `high`, at most about `most` of them. */
export function gridLines(low, high, most) {
  const rough = (high - low) / Math.max(most, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 100) || 0;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** Returns the least and the greatest number. */
export const extent = (numbers) =>
  numbers.reduce(([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, -Infinity]);

// A line chart of values by tick. Its legend shows the latest values, or those under the pointer.

import { extent, gridLines, painter } from './canvas.js';
import { fill, h } from './dom.js';
import { count, short } from './format.js';

const PAD = { left: 46, right: 10, top: 8, bottom: 18 };

/**
 * `update({ticks, series, limit, now})` draws it. A `limit` is a dashed line, and makes the scale start at 0.
 * `now` is the tick that the game has been rewound to, if any.
 */
export function chart(label, format = short) {
  const canvas = h('canvas', { role: 'img', 'aria-label': label });
  const legend = h('span.legend');
  let data = { ticks: [], series: [] };
  let pointer = null;

  const redraw = painter(canvas, (context, width, height, color) => {
    const { ticks, series, limit, now } = data;
    const values = series.flat().filter(Number.isFinite);
    if (!values.length) return fill(legend);
    let [low, high] = extent(limit ? [0, ...values] : values);
    const margin = (high - low) * 0.08 || Math.abs(high) * 0.1 || 1;
    [low, high] = [limit ? 0 : low - margin, high + margin];
    const [first, last] = extent(ticks);
    const [across, down] = [width - PAD.left - PAD.right, height - PAD.top - PAD.bottom];
    const x = (tick) => PAD.left + ((tick - first) / (last - first || 1)) * across;
    const y = (value) => PAD.top + ((high - value) / (high - low)) * down;

    Object.assign(context, { textAlign: 'right', textBaseline: 'middle' });
    for (const value of gridLines(low, high, down / 22)) {
      context.fillStyle = color('grid');
      context.fillRect(PAD.left, Math.round(y(value)), across, 1);
      context.fillStyle = color('faint');
      context.fillText(short(value), PAD.left - 6, y(value), PAD.left - 8);
    }
    context.textAlign = 'center';
    for (const tick of gridLines(first, last, across / 80).filter(Number.isInteger)) {
      if (x(tick) < width - 20) context.fillText(count(tick), x(tick), height - 7);
    }
    if (limit < high) {
      context.fillStyle = color('danger');
      for (let at = PAD.left; at < PAD.left + across; at += 8) context.fillRect(at, Math.round(y(limit)), 4, 1);
    }

    const under = ticks.findIndex((tick) => (pointer === null ? tick >= now : x(tick) >= pointer));
    const marked = under < 0 ? ticks.length - 1 : under;
    context.fillStyle = color('faint');
    if (under >= 0) context.fillRect(Math.round(x(ticks[under])), PAD.top, 1, down);
    series.forEach((line, part) => {
      const style = color(`series-${part}`);
      Object.assign(context, { strokeStyle: style, fillStyle: style, lineWidth: 1.5, lineJoin: 'round' });
      context.beginPath();
      line.forEach((value, at) => {
        const draw = Number.isFinite(line[at - 1]) ? 'lineTo' : 'moveTo'; // a gap where there was no value
        if (Number.isFinite(value)) context[draw](x(ticks[at]), y(value));
      });
      context.stroke();
      context.beginPath();
      if (Number.isFinite(line[marked])) context.arc(x(ticks[marked]), y(line[marked]), 2.5, 0, 2 * Math.PI);
      context.fill();
    });
    const text = (value) => (Number.isFinite(value) ? format(value) : '–');
    const readings = series.map((line, part) => h(`span.series-${part}`, text(line[marked])));
    fill(legend, under >= 0 && h('span.dim', `tick ${count(ticks[under])}`), readings);
  });

  canvas.onpointermove = canvas.onpointerleave = (event) => {
    pointer = event.type === 'pointermove' ? event.offsetX : null;
    redraw();
  };

  function update(latest) {
    data = latest;
    redraw();
  }
  return { element: h('.chart', canvas), legend, update };
}

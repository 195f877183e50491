// Builds and updates elements. Strings only ever become text nodes or attributes, so a game's text is never markup.

/** `h('button.primary', {title: 'Go', onclick}, 'Go')` makes an element. Null and false children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
      else setAttribute(element, name, value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** Sets an attribute, or removes it for null or false. */
export function setAttribute(element, name, value) {
  if (value == null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? '' : value);
}

/** Leaves equal text alone, so that a live update doesn't clear what the user has selected. */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

const shown = new WeakMap();

/**
 * Makes `parent` hold a view for each item, in order. `create(item)` gives `{element, update(item)}`.
 * An item whose key was there before keeps its view, and so its focus and whatever was typed into it.
 */
export function sync(parent, items, keyOf, create) {
  const old = shown.get(parent) ?? new Map();
  const wanted = new Map(items.map((item, index) => [keyOf(item, index), item]));
  const views = new Map();
  for (const [key, view] of old) if (!wanted.has(key)) view.element.remove();
  let next = parent.firstChild;
  for (const [key, item] of wanted) {
    const view = old.get(key) ?? create(item);
    views.set(key, view);
    if (view.element === next) next = next.nextSibling;
    else parent.insertBefore(view.element, next);
    view.update?.(item);
  }
  shown.set(parent, views);
}

const ICONS = {
  logo: 'M8 1l7 14h-4L8 8l-3 7H1z',
  play: 'M5 3l8 5-8 5z',
  pause: 'M5.5 3v10M10.5 3v10',
  step: 'M3.5 3.5l6 4.5-6 4.5zM12.5 3v10',
  back: 'M12.5 3.5l-6 4.5 6 4.5zM3.5 3v10',
  plus: 'M8 3v10M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  trash: 'M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9',
  plot: 'M2 11l3.5-5 3 4.5L14 4',
  watch: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.5a1.5 1.5 0 100 3 1.5 1.5 0 000-3',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  none: 'M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M3 13L13 3',
  'fold-all': 'M5 2.5l3 3 3-3M5 13.5l3-3 3 3',
  fold: 'M6 4l4 4-4 4',
};

export function icon(name) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('aria-hidden', 'true');
  svg.classList.add('icon', `icon-${name}`);
  path.setAttribute('d', ICONS[name]);
  return fill(svg, path);
}

export function iconButton(name, label, onclick) {
  return h('button.quiet', { type: 'button', title: label, 'aria-label': label, onclick }, icon(name));
}

/** The elements of index.html. Other players choose their names, so text goes in as text, and never as HTML. */

export const find = <E extends HTMLElement>(selector: string) => document.querySelector(selector) as E;
export const input = (id: string) => find<HTMLInputElement>(`#${id}`);
export const canvas = find<HTMLCanvasElement>('canvas');

export type Score = [name: string, score: number, color?: string];

/** It leaves the same text alone, so it may run in every frame. */
export function showText(selector: string, text: string): void {
  if (find(selector).textContent !== text) find(selector).textContent = text;
}

export function showScores(list: HTMLElement, scores: Score[]): void {
  const element = (tag: string, textContent = '') => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren();
  for (const [name, score, color = ''] of scores.toSorted((a, b) => b[1] - a[1])) {
    const item = list.appendChild(element('li'));
    item.style.color = color;
    item.append(element('bdi', name), element('b', String(score)));
  }
}

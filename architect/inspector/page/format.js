// Numbers and names as text.

export const count = (number) => number.toLocaleString('en');

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** Drops the digits of a fraction that nobody reads. */
export const short = (number, digits = 6) =>
  String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));

/** Shortens the long fractions in a text, such as 0.30000000000000004. */
export const shortenFloats = (text) => text.replace(/\b\d+\.\d{10,}(e[-+]?\d+)?/g, (digits) => short(Number(digits)));

export const millis = (ms) => `${ms.toFixed(ms < 1 ? 3 : ms < 100 ? 2 : 0)} ms`;

export function bytes(number) {
  const power = Math.min(Math.floor(Math.log10(Math.max(number, 1)) / 3), 3);
  return `${(number / 1000 ** power).toFixed(power ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${(Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, '0')}`;

export const fieldName = ({ entity, component, field }) => `${entity ? `#${entity} ` : ''}${component}.${field}`;

/** Reads typed text as a value of the protocol: as JSON if it is that, and otherwise as the text itself. */
export function parseValue(typed) {
  const text = typed.trim();
  if (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return { $int: text };
  if (/^(nan|-?inf(inity)?)$/i.test(text)) return { $float: text };
  if (text && Number.isFinite(Number(text))) return Number(text);
  try {
    return JSON.parse(text);
  } catch {
    return typed;
  }
}

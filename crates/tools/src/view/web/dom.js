// Makes and finds elements. Strings only ever become text nodes.

/** @typedef {Node | string} Child */

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(element: HTMLElement, title: string) => HTMLElement} */
export const titled = (element, title) => Object.assign(element, { title });

/** @type {(event: Event, selector: string) => ?HTMLElement} */
export const closest = (event, selector) => /** @type {HTMLElement} */ (event.target).closest(selector);

/** @type {(children: Child[], separator: string) => Child[]} */
export const joined = (children, separator) => children.flatMap((it, at) => (at ? [separator, it] : [it]));

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : /ch$/.test(noun) ? "es" : "s"}`;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * The first index below `length` of which `isPast` is true. It must be true of all later ones.
 * @type {(length: number, isPast: (index: number) => boolean) => number}
 */
export function bisect(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

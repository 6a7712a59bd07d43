// A list in which only the items in view exist, so that a long one costs no more than a short one.

import { bisect } from "./dom.js";

export class Scroller {
  /** @param {HTMLElement} viewport  Its only child holds the items. */
  constructor(viewport) {
    this.viewport = viewport;
    this.extent = /** @type {HTMLElement} */ (viewport.firstElementChild);
    /** The top of each item, and the bottom of the last. */
    this.tops = new Float64Array(1);
    /** @type {Map<number, HTMLElement>} */
    this.items = new Map();
    /** @type {(index: number) => HTMLElement} */
    this.makeItem = () => document.createElement("div");
    viewport.onscroll = () => this.fill();
    new ResizeObserver(() => this.fill()).observe(viewport);
  }

  /**
   * @param {number} length
   * @param {(index: number) => number} heightOf
   * @param {(index: number) => HTMLElement} makeItem
   */
  reset(length, heightOf, makeItem) {
    this.tops = new Float64Array(length + 1);
    for (let index = 0; index < length; index++) this.tops[index + 1] = this.tops[index] + heightOf(index);
    this.makeItem = makeItem;
    this.items.clear();
    this.extent.replaceChildren();
    this.extent.style.height = `${this.tops[length]}px`;
  }

  /** Makes the items that have come into view, and drops those that have left it. */
  fill() {
    const { tops, items, viewport } = this;
    const [top, bottom] = [viewport.scrollTop, viewport.scrollTop + viewport.clientHeight];
    const first = bisect(tops.length - 1, (index) => tops[index + 1] > top);
    const end = bisect(tops.length - 1, (index) => tops[index] >= bottom);
    for (const index of [...items.keys()].filter((it) => it < first || it >= end)) this.drop(index);
    for (let index = end - 1; index >= first; index--) {
      if (items.has(index)) continue;
      const item = this.makeItem(index);
      Object.assign(item.style, { top: `${tops[index]}px`, height: `${tops[index + 1] - tops[index]}px` });
      this.extent.insertBefore(item, items.get(index + 1) || null);
      items.set(index, item);
    }
  }

  /**
   * The next `fill` makes the item again.
   * @param {number} index
   */
  drop(index) {
    this.items.get(index)?.remove();
    this.items.delete(index);
  }

  /**
   * Scrolls a little to an item that is near the view, and puts any other in its middle.
   * @param {number} index
   */
  reveal(index) {
    const { viewport, tops } = this;
    const [top, bottom, height] = [tops[index], tops[index + 1], viewport.clientHeight];
    const margin = Math.max(0, Math.min(40, (height - (bottom - top)) / 2));
    const nearest = Math.min(Math.max(viewport.scrollTop, bottom + margin - height), top - margin);
    const isNear = this.items.size > 0 && Math.abs(nearest - viewport.scrollTop) <= 2 * margin + bottom - top;
    viewport.scrollTop = isNear ? nearest : Math.min(top, (top + bottom - height) / 2);
    this.fill();
  }
}

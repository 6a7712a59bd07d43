// The picture that a draw leaves, with its overlay, the open wave and the chosen pixel.

import { adjust, here } from "./address.js";
import { byId, clamp, control, count } from "./dom.js";
import { deciderAt, holdsWave, shadingsAt } from "./launch.js";
import { makeHeldOverlay, makeOverlay, overlayNames } from "./overlays.js";
import { cached, readPart, start } from "./parts.js";

/**
 * @typedef {import("./parts.js").Pixel} Pixel
 * @typedef {import("./overlays.js").Overlay} Overlay
 * @typedef {{ launch: import("./launch.js").Launch, size: Pixel, image: ?HTMLCanvasElement, name: string,
 *   overlay: ?Overlay, held: ?Overlay }} Picture
 */

const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
/** The picture's point at the middle of the canvas, and a pixel's size. With no zoom, all of it fits. */
const camera = { x: 0, y: 0, zoom: /** @type {?number} */ (null) };
/** @type {{ picture: ?Picture, lanes: Pixel[], pixel: ?Pixel }} */
const displayed = { picture: null, lanes: [], pixel: null };

/** @type {(number: number) => Promise<HTMLCanvasElement>} */
const loadImage = cached(2, async (number) => {
  /** @type {import("./parts.js").PicturePart[]} */
  const parts = [await readPart(`${number}/picture`)];
  while (parts[0].base !== null) parts.unshift(await readPart(`${parts[0].base}/picture`));
  const images = parts.map((it) => Object.assign(new Image(), { src: it.url }));
  await Promise.all(images.map((it) => it.decode()));
  const whole = Object.assign(document.createElement("canvas"), { width: images[0].width, height: images[0].height });
  images.forEach((image, at) => whole.getContext("2d")?.drawImage(image, ...parts[at].at));
  return whole;
});

/**
 * The picture of a launch under the overlay that the address names. Null if it has none.
 * @type {(launch: import("./launch.js").Launch) => Promise<?Picture>}
 */
export async function loadPicture(launch) {
  const { size, difference, problems, run } = launch;
  if (!size) return null;
  const telling = difference ? "differences" : problems.some((it) => it.waves.length) ? "findings" : start.frame.length ? "none" : "helpers";
  const name = [here.overlay, telling].find((it) => it && overlayNames(launch).includes(it)) || "none";
  const known = displayed.picture?.launch === launch ? displayed.picture : null;
  if (known && known.name === name) return known;
  const [image, overlay] = await Promise.all([run?.draw?.size ? loadImage(launch.number) : null, makeOverlay(launch, name)]);
  return { launch, size, image, name, overlay, held: known ? known.held : makeHeldOverlay(launch) };
}

/**
 * A pixel's size on the canvas, and where the picture's corner lies there.
 * @type {(size: Pixel) => { zoom: number, left: number, top: number }}
 */
function viewOf([width, height]) {
  const { clientWidth, clientHeight } = canvas;
  const fitting = Math.min((clientWidth - 8) / width, (clientHeight - 8) / height, 64);
  const { x, y, zoom } = camera.zoom === null ? { x: width / 2, y: height / 2, zoom: fitting } : { ...camera, zoom: camera.zoom };
  return { zoom, left: clientWidth / 2 - x * zoom, top: clientHeight / 2 - y * zoom };
}

/**
 * A line between neighbouring pixels in view wherever `isApart` says so.
 * @type {(size: Pixel, isApart: (x: number, y: number, isAcross: boolean) => boolean) => Path2D}
 */
function borders(size, isApart) {
  const [{ zoom, left, top }, path] = [viewOf(size), new Path2D()];
  const [firstX, endX] = [-left, canvas.clientWidth - left + zoom].map((it) => clamp(Math.floor(it / zoom), 0, size[0]));
  const [firstY, endY] = [-top, canvas.clientHeight - top + zoom].map((it) => clamp(Math.floor(it / zoom), 0, size[1]));
  for (let y = firstY; y < endY; y++) {
    for (let x = firstX; x < endX; x++) {
      const [atX, atY] = [Math.round(left + x * zoom), Math.round(top + y * zoom)];
      if (x > 0 && isApart(x, y, true)) path.rect(atX, atY, 1, zoom + 1);
      if (y > 0 && isApart(x, y, false)) path.rect(atX, atY, zoom + 1, 1);
    }
  }
  return path;
}

function paintPicture() {
  const [{ picture, lanes, pixel }, context] = [displayed, canvas.getContext("2d")];
  if (!picture || !context || canvas.clientWidth === 0) return;
  const { size, image, overlay } = picture;
  const [{ zoom, left, top }, [width, height]] = [viewOf(size), size];
  Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(canvas.dataset, { zoom, left, top });
  context.imageSmoothingEnabled = zoom < 1;
  context.fillRect(left, top, width * zoom, height * zoom);
  if (image) context.drawImage(image, left, top, width * zoom, height * zoom);
  for (const it of [overlay, control("held").checked ? picture.held : null]) {
    if (!it) continue;
    context.drawImage(it.layer, left, top, width * zoom, height * zoom);
    context.fillStyle = it.color || "";
    for (const at of (zoom < 1 && it.spots) || []) context.fillRect(left + (at % width) * zoom - 1, top + Math.floor(at / width) * zoom - 1, 3, 3);
  }
  const owners = overlay && overlay.owners;
  context.fillStyle = owners ? "#000" : "#80808070";
  if (owners && zoom >= 3) context.fill(borders(size, (x, y, isAcross) => owners[y * width + x] !== owners[y * width + x - (isAcross ? 1 : width)]));
  else if (zoom >= 8) context.fill(borders(size, (x, y, isAcross) => (isAcross ? x : y) % 2 === 0));
  context.strokeStyle = "#e69f00";
  lanes.forEach(([x, y], lane) => lane % 4 === 0 && context.strokeRect(left + x * zoom, top + y * zoom, 2 * zoom, 2 * zoom));
  const side = Math.max(zoom, 7);
  for (const [strokeStyle, lineWidth] of pixel ? [["#000", 4], ["#fff", 2]] : []) {
    const [x, y] = /** @type {Pixel} */ (pixel);
    Object.assign(context, { strokeStyle, lineWidth });
    context.strokeRect(left + (x + 0.5) * zoom - side / 2, top + (y + 0.5) * zoom - side / 2, side, side);
  }
}

function drawLegend() {
  const { picture } = displayed;
  const held = control("held").checked ? picture?.held : null;
  const lacks = picture && !picture.image ? ["The draw stops, and leaves no picture. "] : [];
  byId("legend").replaceChildren(...lacks, ...(picture?.overlay?.legend || []), " ", ...(held?.legend || []));
}

/**
 * `lanes` are the open wave's pixels. `closesIn` zooms in on the pixel if it would be too small to see.
 * @type {(picture: ?Picture, lanes: Pixel[], pixel: ?Pixel, closesIn: boolean) => void}
 */
export function drawPicture(picture, lanes, pixel, closesIn) {
  const before = { ...displayed };
  Object.assign(displayed, { picture, lanes, pixel });
  byId("frame").hidden = !picture;
  if (!picture || (picture === before.picture && lanes === before.lanes && String(pixel) === String(before.pixel))) return;
  if (picture !== before.picture) {
    byId("overlay").replaceChildren(...overlayNames(picture.launch).map((it) => new Option(it === "none" ? "no overlay" : it, it)));
    control("overlay").value = picture.name;
    byId("held-label").hidden = !picture.held;
    drawLegend();
  }
  if (String(picture.size) !== String(before.picture?.size) || (lanes.length === 0 && before.lanes.length > 0)) camera.zoom = null;
  if (pixel && String(pixel) !== String(before.pixel) || pixel && closesIn) {
    const [{ zoom, left, top }, [x, y]] = [viewOf(picture.size), pixel.map((it) => it + 0.5)];
    const isInView = clamp(left + x * zoom, 0, canvas.clientWidth) === left + x * zoom && clamp(top + y * zoom, 0, canvas.clientHeight) === top + y * zoom;
    if (closesIn && zoom < 4) Object.assign(camera, { x, y, zoom: 8 });
    else if (!isInView) Object.assign(camera, { x, y });
  }
  paintPicture();
}

/**
 * Zooms about a point of the canvas, by default its middle, and then moves the picture.
 * @type {(factor: number, about?: Pixel, by?: Pixel) => void}
 */
export function moveCamera(factor, about = [canvas.clientWidth / 2, canvas.clientHeight / 2], by = [0, 0]) {
  if (!displayed.picture) return;
  const { zoom, left, top } = viewOf(displayed.picture.size);
  camera.zoom = clamp(zoom * factor, 1 / 64, 96);
  camera.x = (about[0] - left) / zoom + (canvas.clientWidth / 2 - about[0] - by[0]) / camera.zoom;
  camera.y = (about[1] - top) / zoom + (canvas.clientHeight / 2 - about[1] - by[1]) / camera.zoom;
  paintPicture();
}

export function fitPicture() {
  camera.zoom = null;
  paintPicture();
}

export function nextOverlay() {
  if (!displayed.picture) return;
  const names = overlayNames(displayed.picture.launch);
  adjust({ overlay: names[(names.indexOf(displayed.picture.name) + 1) % names.length] });
}

/** @type {(event: MouseEvent) => Pixel} */
function pointOf(event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** @type {(event: MouseEvent) => ?Pixel} */
function pixelUnder(event) {
  if (!displayed.picture) return null;
  const [{ size }, point] = [displayed.picture, pointOf(event)];
  const { zoom, left, top } = viewOf(size);
  const [x, y] = [point[0] - left, point[1] - top].map((it) => Math.floor(it / zoom));
  return x >= 0 && y >= 0 && x < size[0] && y < size[1] ? [x, y] : null;
}

/** @type {(picture: Picture, pixel: Pixel) => string} */
function describeHovered({ launch, name }, pixel) {
  const decider = deciderAt(launch, pixel);
  if (!decider) return String(pixel);
  const all = shadingsAt(launch, pixel);
  const cycles = name === "cycles" ? `, ${count(all.reduce((sum, it) => sum + it.cycles, 0), "cycle")}` : "";
  const fragments = name === "overdraw" ? `, ${count(all.filter((it) => it.isCovered).length, "fragment")}` : "";
  return `${pixel}: wave ${decider.wave}${holdsWave(launch.number, decider.wave) ? "" : " (not held)"}${cycles}${fragments}`;
}

/** @type {(onClick: (pixel: Pixel) => void) => void} */
export function setUpPicture(onClick) {
  /** @type {{ last: Pixel, distance: number }} */
  const drag = { last: [0, 0], distance: 0 };
  canvas.onpointerdown = (event) => {
    Object.assign(drag, { last: pointOf(event), distance: 0 });
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const [pixel, point] = [pixelUnder(event), pointOf(event)];
    byId("hovered").textContent = pixel && displayed.picture ? describeHovered(displayed.picture, pixel) : "";
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    /** @type {Pixel} */
    const by = [point[0] - drag.last[0], point[1] - drag.last[1]];
    Object.assign(drag, { last: point, distance: drag.distance + Math.hypot(...by) });
    if (drag.distance >= 4) moveCamera(1, point, by);
  };
  canvas.onpointerleave = () => (byId("hovered").textContent = "");
  canvas.onclick = (event) => {
    const pixel = pixelUnder(event);
    if (pixel && drag.distance < 4) onClick(pixel);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    moveCamera(event.deltaY < 0 ? 1.25 : 0.8, pointOf(event));
  };
  byId("zoom-in").onclick = () => moveCamera(2);
  byId("zoom-out").onclick = () => moveCamera(0.5);
  byId("fit").onclick = fitPicture;
  byId("overlay").onchange = () => adjust({ overlay: control("overlay").value });
  byId("held").onchange = () => {
    drawLegend();
    paintPicture();
  };
  new ResizeObserver(paintPicture).observe(canvas);
}

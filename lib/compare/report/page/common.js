// Types and utilities that the other scripts share.
/* exported addDragListeners, clamp, getStatusColor, getThemeColor, isFailure, resetCanvas */

/** @typedef {'expected' | 'actual' | 'diff'} ImageRole */
/** @typedef {[x: number, y: number, width: number, height: number]} Bounds */

/**
 * @typedef {object} WorstPixel
 * @property {[x: number, y: number]} at
 * @property {string} expected "#rrggbbaa", with four digits per channel for a 16-bit image.
 * @property {string} actual
 */

/**
 * @typedef {object} FrameResult An element of "frames" in the output of `kadr diff --json`.
 * @property {string} name
 * @property {string} status
 * @property {string} [sequence]
 * @property {number} [frame]
 * @property {[width: number, height: number]} [expected_size]
 * @property {[width: number, height: number]} [actual_size]
 * @property {number} [pixels] The count of changed pixels.
 * @property {number} [largest] The maximum channel difference, 0 to 255.
 * @property {Bounds} [bounds] Bounding box of the changed pixels.
 * @property {WorstPixel} [worst_pixel]
 * @property {string[]} [errors]
 * @property {Partial<Record<ImageRole, string>>} [images] URLs relative to the page.
 */

/** @typedef {FrameResult & {parent: Sequence, index: number}} Frame `index` is its index in `parent.frames`. */

/**
 * @typedef {object} Sequence
 * @property {Frame[]} frames
 * @property {Frame[]} failedFrames
 * @property {Frame} [worstFrame] The failed frame with the most changed pixels.
 * @property {HTMLButtonElement} button Its entry in the navigation list.
 */

/** @type {(value: number, min: number, max: number) => number} */
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

/** @param {FrameResult} frame */
const isFailure = (frame) => frame.status !== 'same' && frame.status !== 'tolerated';

const rootStyle = getComputedStyle(document.documentElement);

/** @param {string} name A custom property of style.css, without its leading dashes. */
const getThemeColor = (name) => rootStyle.getPropertyValue(`--${name}`).trim();

/** @param {FrameResult} frame */
function getStatusColor(frame) {
  if (!isFailure(frame)) return getThemeColor('passed');
  return getThemeColor(frame.status === 'changed' || frame.status === 'error' ? frame.status : 'unpaired');
}

/**
 * Clears `canvas`, resizes its bitmap to its layout size, and returns a context whose unit is one CSS pixel.
 * @param {HTMLCanvasElement} canvas
 */
function resetCanvas(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

/**
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => void} onPress
 * @param {(event: PointerEvent) => void} onMove Called until the pointer is released, also outside `element`.
 */
function addDragListeners(element, onPress, onMove) {
  element.addEventListener('pointerdown', (event) => {
    element.setPointerCapture(event.pointerId);
    onPress(event);
  });
  element.addEventListener('pointermove', (event) => {
    if (element.hasPointerCapture(event.pointerId)) onMove(event);
  });
}

// Binds the comparison result to the page. File names are inserted only as text nodes, never as HTML.
/* global ImageCache, Timeline, Viewer, drawBars, getStatusColor, isFailure, resetCanvas */

/**
 * @typedef {object} ComparisonResult The output of `kadr diff --json`.
 * @property {string} summary
 * @property {string} expected
 * @property {string} actual
 * @property {string} [accept] The command that updates the goldens.
 * @property {FrameResult[]} frames
 */

const PAN_DISTANCE = 80;
const BLINK_INTERVAL_MS = 450;

/** @param {string} id */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} count */
const formatCount = (count) => count.toLocaleString('en');

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {FrameResult[]} frameResults */
function createSequence(frameResults) {
  /** @type {Sequence} */
  const sequence = {frames: [], failedFrames: [], button: createElement('button')};
  sequence.frames = frameResults.map((result, index) => Object.assign(result, {parent: sequence, index}));
  sequence.failedFrames = sequence.frames.filter(isFailure);
  sequence.worstFrame =
      sequence.failedFrames.reduce((a, b) => (b.pixels ?? 0) > (a.pixels ?? 0) ? b : a, sequence.failedFrames[0]);
  return sequence;
}

/** @type {ComparisonResult} */
const comparison = JSON.parse(getElement('comparison').textContent);
// An unnumbered file is a sequence of one frame. Sequences with failures are sorted first.
const sequences = [...Map.groupBy(comparison.frames, (frame) => frame.sequence ?? `/${frame.name}`).values()]
    .map(createSequence).sort((a, b) => Number(!a.worstFrame) - Number(!b.worstFrame));
const failedFrames = sequences.flatMap((sequence) => sequence.failedFrames);
const worstFrames = sequences.flatMap((sequence) => sequence.worstFrame ?? []);  // Indexed like `sequences`.

const rateSelect = /** @type {HTMLSelectElement} */ (getElement('rate'));
const keysDialog = /** @type {HTMLDialogElement} */ (getElement('keys'));
const imageCache = new ImageCache();
const viewer = new Viewer(
    /** @type {HTMLCanvasElement} */ (getElement('viewer')),
    (zoom) => getElement('zoom').textContent = `${Math.round(zoom * 100)}%`,
    (pixel) => getElement('pointer').textContent = pixel?.join(', ') ?? '');
const timeline = new Timeline(/** @type {HTMLCanvasElement} */ (getElement('timeline')), selectFrame);
let currentFrame = failedFrames.find((frame) => getUrlFragment(frame) === location.hash) ?? worstFrames[0];
/** @type {symbol | null} Identifies the active playback loop. Any other loop exits. */
let playbackToken = null;

/** @param {Frame} frame */
function getUrlFragment(frame) {
  return `#${encodeURIComponent(frame.name)}`;
}

function buildSequenceList() {
  for (const {frames, failedFrames: {length: failureCount}, worstFrame, button} of sequences) {
    const failureRatio = `${formatCount(failureCount)} of ${formatCount(frames.length)}`;
    const statusText = !worstFrame ? 'passed' : frames.length === 1 ? worstFrame.status : failureRatio;
    button.title = frames.length === 1 ? frames[0].name : frames[0].sequence || 'frames';
    button.disabled = !worstFrame;
    button.onclick = () => selectFrame(worstFrame);
    button.style.setProperty('--status-color', getStatusColor(worstFrame ?? frames[0]));
    button.append(createElement('b', {}, button.title), createElement('small', {}, statusText));
    if (worstFrame && frames.length > 1) button.append(createElement('canvas'));
    getElement('sequences').append(button);
  }
  // Canvas widths are final only when the list is complete.
  for (const {frames, button} of sequences) {
    const canvas = button.querySelector('canvas');
    if (canvas) drawBars(resetCanvas(canvas), frames, canvas.clientWidth, canvas.clientHeight, () => 1);
  }
}

/** @param {FrameResult} frame */
function formatMetrics({status, pixels = 0, largest, bounds, expected_size: expectedSize, actual_size: actualSize}) {
  if (status === 'resized') return `from ${expectedSize?.join('×')} to ${actualSize?.join('×')}`;
  if (!bounds || !expectedSize) return (expectedSize ?? actualSize)?.join('×') ?? '';
  const pixelCount = expectedSize[0] * expectedSize[1];
  const percentage = (100 * pixels / pixelCount).toLocaleString('en', {maximumSignificantDigits: 2});
  const [x, y, width, height] = bounds;
  return `${formatCount(pixels)} px (${percentage}%), up to ${largest}/255, within ${x},${y} ${width}×${height}`;
}

/** @param {string} hexColor With two or four digits per channel. */
function createSwatch(hexColor) {
  const swatch = createElement('i');
  swatch.style.background = hexColor.length === 9 ? hexColor : hexColor.replace(/(\w\w)\w\w/g, '$1');
  return createElement('span', {}, swatch, hexColor);
}

/** @param {FrameResult} frame */
function showFrameDetails(frame) {
  getElement('status').textContent = frame.status;
  getElement('status').style.setProperty('--status-color', getStatusColor(frame));
  getElement('name').textContent = frame.name;
  getElement('metrics').textContent = formatMetrics(frame);
  getElement('errors').hidden = !frame.errors;
  getElement('errors').textContent = frame.errors?.join('\n') ?? '';
  getElement('worst-pixel').hidden = !frame.worst_pixel;
  if (frame.worst_pixel) {
    const {at: position, expected, actual} = frame.worst_pixel;
    getElement('worst-pixel').replaceChildren(`${position} `, createSwatch(expected), ' → ', createSwatch(actual));
  }
  getElement('files').replaceChildren(
      ...Object.entries(frame.images ?? {}).map(([role, href]) => createElement('a', {href, target: '_blank'}, role)));
}

/** @param {Frame} frame */
async function showFrame(frame) {
  const {button} = frame.parent;
  if (!button.hasAttribute('aria-current')) {
    currentFrame.parent.button.removeAttribute('aria-current');
    button.setAttribute('aria-current', 'true');
    button.scrollIntoView({block: 'nearest'});
    viewer.fitBounds();
  }
  currentFrame = frame;
  showFrameDetails(frame);
  timeline.showFrame(frame);
  const images = await imageCache.loadFrameImages(frame);
  if (currentFrame === frame) viewer.showFrame(frame, images);
}

/**
 * Returns the element of `frames` that is `offset` after the one at `index`, wrapping at both ends.
 * @type {(frames: Frame[], index: number, offset: number) => Frame}
 */
const getCyclicFrame = (frames, index, offset) => frames[(index + offset + frames.length) % frames.length];

/** @type {(frames: Frame[], offset: number) => Frame} `frames` contains `currentFrame`. */
const getRelativeFrame = (frames, offset) => getCyclicFrame(frames, frames.indexOf(currentFrame), offset);

/** @param {number} offset */
function selectRelativeSequence(offset) {
  selectFrame(getCyclicFrame(worstFrames, sequences.indexOf(currentFrame.parent), offset));
}

/**
 * Stops playback, shows `frame` and records it in the URL.
 * @param {Frame | undefined} frame
 */
function selectFrame(frame) {
  if (!frame) return;
  playbackToken = null;
  getElement('play').textContent = 'Play';
  history.replaceState(null, '', getUrlFragment(frame));
  showFrame(frame);
}

async function startPlayback() {
  const token = playbackToken = Symbol();
  getElement('play').textContent = 'Pause';
  while (playbackToken === token) {
    const frames = currentFrame.parent.failedFrames;
    for (const prefetchOffset of [2, 3, 4]) imageCache.loadFrameImages(getRelativeFrame(frames, prefetchOffset));
    const frameTimer = new Promise((resolve) => setTimeout(resolve, 1000 / Number(rateSelect.value)));
    await Promise.all([showFrame(getRelativeFrame(frames, 1)), frameTimer]);
  }
}

/** @param {string} viewMode */
function setViewMode(viewMode) {
  for (const button of getElement('views').querySelectorAll('button')) {
    button.setAttribute('aria-pressed', String(button.dataset.view === viewMode));
  }
  viewer.updateSettings({viewMode});
}

/** @type {Record<string, () => void>} */
const keyBindings = {
  'ArrowLeft': () => selectFrame(getRelativeFrame(failedFrames, -1)),
  'ArrowRight': () => selectFrame(getRelativeFrame(failedFrames, 1)),
  'ArrowUp': () => selectRelativeSequence(-1),
  'ArrowDown': () => selectRelativeSequence(1),
  'Shift+ArrowLeft': () => viewer.panCamera(-PAN_DISTANCE, 0),
  'Shift+ArrowRight': () => viewer.panCamera(PAN_DISTANCE, 0),
  'Shift+ArrowUp': () => viewer.panCamera(0, -PAN_DISTANCE),
  'Shift+ArrowDown': () => viewer.panCamera(0, PAN_DISTANCE),
  'Home': () => selectFrame(currentFrame.parent.failedFrames[0]),
  'End': () => selectFrame(currentFrame.parent.failedFrames.at(-1)),
  'w': () => selectFrame(currentFrame.parent.worstFrame),
  ' ': () => playbackToken ? selectFrame(currentFrame) : startPlayback(),
  '1': () => setViewMode('side'),
  '2': () => setViewMode('wipe'),
  '3': () => setViewMode('highlight'),
  '4': () => setViewMode('blink'),
  '[': () => viewer.updateSettings({wipeFraction: viewer.wipeFraction - 0.04}),
  ']': () => viewer.updateSettings({wipeFraction: viewer.wipeFraction + 0.04}),
  '+': () => viewer.zoomCamera(2),
  '=': () => viewer.zoomCamera(2),
  '-': () => viewer.zoomCamera(0.5),
  '0': () => viewer.fitBounds(),
  'z': () => viewer.fitBounds(currentFrame.bounds),
  'p': () => viewer.fitBounds(currentFrame.worst_pixel && [...currentFrame.worst_pixel.at, 1, 1]),
  'b': () => viewer.updateSettings({backdropIndex: viewer.backdropIndex + 1}),
  '?': () => keysDialog.open ? keysDialog.close() : keysDialog.showModal(),
};

function addControlListeners() {
  document.addEventListener('keydown', (event) => {
    const {key, shiftKey} = event;
    const action = keyBindings[key.length === 1 ? key.toLowerCase() : shiftKey ? `Shift+${key}` : key];
    const isBrowserShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
    if (!action || isBrowserShortcut || (event.target === rateSelect && key.length > 1)) return;
    event.preventDefault();
    action();
  });
  for (const button of document.querySelectorAll('button')) {
    if (button.dataset.key) button.onclick = keyBindings[button.dataset.key];
  }
  rateSelect.onchange = () => rateSelect.blur();
  keysDialog.onclick = () => keysDialog.close();
  getElement('accept').onclick = async () => {
    getSelection()?.selectAllChildren(getElement('accept-command'));
    await navigator.clipboard.writeText(comparison.accept ?? '');
    getElement('accept-label').textContent = 'copied';
  };
  setInterval(() => {
    if (viewer.viewMode === 'blink') viewer.updateSettings({blinkShowsActual: !viewer.blinkShowsActual});
  }, BLINK_INTERVAL_MS);
}

document.title = `${comparison.summary} – kadr`;
getElement('summary').textContent = comparison.summary;
getElement('input-paths').textContent = `expected: ${comparison.expected} · actual: ${comparison.actual}`;
getElement('accept').hidden = !comparison.accept;
getElement('accept-command').textContent = comparison.accept ?? '';
buildSequenceList();
addControlListeners();
setViewMode('side');
showFrame(currentFrame);

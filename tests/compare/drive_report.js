// diff_test.cpp appends this script to a report page. It sends key events and writes the result to the page title.
// Frames 1, 2, 3 and 5 of sequence "a" have 1, 2, 3 and 1 changed pixels, starting at (1, 2).
(async () => {
  const EXPECTED_COLOR = '100,100,100';
  const ACTUAL_COLOR = '100,138,100';
  const MAX_POLL_COUNT = 200;
  const getText = (id) => document.getElementById(id).textContent;
  const pressKeys = (...keys) => keys.forEach((key) => document.dispatchEvent(new KeyboardEvent('keydown', {key})));

  /** Returns "r,g,b" at `widthFraction` of the viewer's width. The 8 px offset avoids the grid lines. */
  const readColor = (widthFraction) => {
    const canvas = document.getElementById('viewer');
    const {data} = canvas.getContext('2d').getImageData(canvas.width * widthFraction + 8, canvas.height / 2 + 8, 1, 1);
    return data.slice(0, 3).join();
  };

  async function waitUntilEqual(stepName, getActual, expected) {
    for (let pollCount = 0; getActual() !== expected; ++pollCount) {
      if (pollCount === MAX_POLL_COUNT) throw new Error(`${stepName}: got ${getActual()}, expected ${expected}`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  const waitForFrame = (stepName, frame) => waitUntilEqual(stepName, () => getText('name'), `a/frame_000${frame}.png`);

  await waitForFrame('opens on the worst frame', 3);
  await waitUntilEqual('shows its metrics', () => getText('metrics'), '3 px (6.3%), up to 38/255, within 1,2 3×1');
  pressKeys('ArrowRight');
  await waitForFrame('skips a matching frame', 5);
  pressKeys('Home');
  await waitForFrame('selects the first failure', 1);
  pressKeys(' ');
  await waitForFrame('starts playback', 5);
  await waitForFrame('loops playback', 1);
  pressKeys(' ', 'w', 'p');
  await waitUntilEqual('pauses playback', () => getText('play'), 'Play');

  await waitUntilEqual(
      'zooms both panes to the worst pixel', () => `${readColor(0.25)} ${readColor(0.75)}`,
      `${EXPECTED_COLOR} ${ACTUAL_COLOR}`);
  pressKeys('2', ']', ']');
  await waitUntilEqual('wipes to the expected image', () => readColor(0.5), EXPECTED_COLOR);
  pressKeys('[', '[', '[', '[');
  await waitUntilEqual('wipes to the actual image', () => readColor(0.5), ACTUAL_COLOR);
  pressKeys('3');
  await waitUntilEqual('shows the diff image', () => readColor(0.5).split(',')[0], '255');
  pressKeys('4');
  await waitUntilEqual('blinks to the actual image', () => readColor(0.5), ACTUAL_COLOR);
  await waitUntilEqual('blinks to the expected image', () => readColor(0.5), EXPECTED_COLOR);

  pressKeys('ArrowDown', '1', 'p');
  await waitUntilEqual(
      'shows HTML in a file name as text', () => getText('name').slice(0, 27), 'b/<img src=x>/\x3c/script><"&\'');
  await waitUntilEqual('creates no element from the file name', () => document.images.length, 0);
  await waitUntilEqual('loads the images of that file', () => (pressKeys('p'), readColor(0.75)), ACTUAL_COLOR);
})().then(() => document.title = 'every step passed', (error) => document.title = error.message);

/* global addDragListeners, clamp, getStatusColor, getThemeColor, isFailure, resetCanvas */
/* exported Timeline, drawBars */

/**
 * Draws failed frames last, so that a single failure stays visible among thousands of overlapping bars.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame[]} frames
 * @param {number} width
 * @param {number} height
 * @param {(frame: Frame) => number} getHeightFraction Returns a bar's height as a fraction of `height`.
 */
function drawBars(context, frames, width, height, getHeightFraction) {
  const barPitch = width / frames.length;
  const barWidth = barPitch > 5 ? barPitch - 1.5 : Math.max(barPitch, 1.5);
  for (const frame of [...frames.filter((frame) => !isFailure(frame)), ...frames.filter(isFailure)]) {
    const barHeight = Math.max(3, height * getHeightFraction(frame));
    context.fillStyle = getStatusColor(frame);
    context.fillRect(Math.min(frame.index * barPitch, width - barWidth), height - barHeight, barWidth, barHeight);
  }
}

/** A bar chart of the changed pixel count of each frame in a sequence. */
class Timeline {
  /** @type {Frame | null} */
  #currentFrame = null;
  #canvas;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(frame: Frame) => void} onSelect Receives the failed frame nearest to a click or drag.
   */
  constructor(canvas, onSelect) {
    this.#canvas = canvas;
    /** @param {PointerEvent} event */
    const selectFrame = (event) => {
      if (this.#currentFrame) onSelect(this.#findNearestFailure(this.#currentFrame.parent, event.offsetX));
    };
    addDragListeners(canvas, selectFrame, selectFrame);
    new ResizeObserver(() => this.#drawChart()).observe(canvas);
  }

  /** @param {Frame} frame */
  showFrame(frame) {
    this.#currentFrame = frame;
    this.#drawChart();
  }

  /** @param {Sequence} sequence */
  #getBarPitch(sequence) { return Math.min(this.#canvas.clientWidth / sequence.frames.length, 56); }

  /** @type {(sequence: Sequence, x: number) => Frame} */
  #findNearestFailure(sequence, x) {
    /** @param {Frame} frame */
    const getDistance = (frame) => Math.abs(frame.index + 0.5 - x / this.#getBarPitch(sequence));
    return sequence.failedFrames.reduce((nearest, frame) => getDistance(frame) < getDistance(nearest) ? frame : nearest);
  }

  #drawChart() {
    if (!this.#currentFrame) return;
    const {parent: sequence, index: currentIndex} = this.#currentFrame;
    const {frames, worstFrame} = sequence;
    this.#canvas.style.visibility = frames.length === 1 ? 'hidden' : '';
    const context = resetCanvas(this.#canvas);
    const barPitch = this.#getBarPitch(sequence);
    const height = this.#canvas.clientHeight - 22;
    drawBars(context, frames, barPitch * frames.length, height, (frame) => {
      if (frame.status === 'changed') return 0.15 + 0.8 * Math.sqrt((frame.pixels ?? 0) / (worstFrame?.pixels ?? 1));
      return isFailure(frame) ? 0.95 : 0;
    });

    /** @param {number} index */
    const getBarCenter = (index) => (index + 0.5) * barPitch - (barPitch > 5 ? 0.75 : 0);
    /** @param {number} index */
    const layOutLabel = (index) => {
      const text = String(frames[index].frame ?? '');
      const halfWidth = context.measureText(text).width / 2 + 7;
      return {text, halfWidth, x: clamp(getBarCenter(index), halfWidth, this.#canvas.clientWidth - halfWidth)};
    };
    const cursorLabel = layOutLabel(currentIndex);
    const labelStride =
        [1, 2, 5, 10, 20, 50, 100].find((stride) => stride * barPitch >= 56) ?? 100 * Math.ceil(0.8 / barPitch);
    context.textAlign = 'center';
    context.fillStyle = getThemeColor('muted');
    for (let index = 0; index < frames.length; index += labelStride) {
      const {text, halfWidth, x} = layOutLabel(index);
      if (Math.abs(x - cursorLabel.x) > halfWidth + cursorLabel.halfWidth - 4) context.fillText(text, x, height + 13);
    }

    const {text, halfWidth, x} = cursorLabel;
    context.fillStyle = getThemeColor('text');
    context.beginPath();
    context.rect(getBarCenter(currentIndex) - 1, 0, 2, height + 4);
    if (text) context.roundRect(x - halfWidth, height + 4, 2 * halfWidth, 18, 9);
    context.fill();
    context.fillStyle = getThemeColor('background');
    context.fillText(text, x, height + 13.5);
  }
}

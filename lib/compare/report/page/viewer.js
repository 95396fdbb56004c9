/* global addDragListeners, clamp, getThemeColor, resetCanvas */
/* exported Viewer */

/** @typedef {Record<'x' | 'y' | 'width' | 'height', number>} Rect In CSS pixels. */
/** @typedef {Record<'x' | 'y' | 'zoom', number>} Camera `x` and `y` are the image point at the centre of a pane. */

const MAX_ZOOM = 96;
const MIN_GRID_ZOOM = 12;
const BACKDROP_COLORS = [['#3a3d47', '#2c2f38'], ['#000', '#000'], ['#fff', '#fff']];

/** Draws the images of one frame. All panes share one camera, so they pan and zoom together. */
class Viewer {
  viewMode = 'side';
  wipeFraction = 0.5;
  backdropIndex = 0;
  blinkShowsActual = false;
  /** @type {Camera | null} Null fits the whole frame. */
  #camera = null;
  /** @type {FrameResult | null} */
  #frame = null;
  /** @type {FrameImages} */
  #images = {};
  #canvas;
  #onZoom;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(zoom: number) => void} onZoom
   * @param {(pixel: number[] | null) => void} onHover Receives the pixel under the pointer, or null outside the frame.
   */
  constructor(canvas, onZoom, onHover) {
    this.#canvas = canvas;
    this.#onZoom = onZoom;
    this.#addPointerListeners(onHover);
    new ResizeObserver(() => this.#drawView()).observe(canvas);
  }

  /** @type {(frame: FrameResult, images: FrameImages) => void} */
  showFrame(frame, images) {
    this.#frame = frame;
    this.#images = images;
    this.#drawView();
  }

  /** @param {Partial<Pick<Viewer, 'viewMode' | 'wipeFraction' | 'backdropIndex' | 'blinkShowsActual'>>} settings */
  updateSettings(settings) {
    Object.assign(this, settings);
    this.wipeFraction = clamp(this.wipeFraction, 0, 1);
    this.#drawView();
  }

  /** @param {Bounds} [bounds] Default: the whole frame. */
  fitBounds(bounds) {
    this.#camera = bounds ? this.#computeCamera(bounds, 0.7) : null;
    this.#drawView();
  }

  /**
   * Keeps the point at `offset` from the centre of a pane fixed.
   * @param {number} factor
   */
  zoomCamera(factor, offset = {x: 0, y: 0}) {
    const {zoom, x, y} = this.#getCamera();
    const newZoom = clamp(zoom * factor, Math.min(this.#computeDefaultCamera().zoom / 2, 1), MAX_ZOOM);
    const offsetScale = 1 / zoom - 1 / newZoom;
    this.#camera = {zoom: newZoom, x: x + offset.x * offsetScale, y: y + offset.y * offsetScale};
    this.#drawView();
  }

  /** @type {(deltaX: number, deltaY: number) => void} The deltas are in CSS pixels. */
  panCamera(deltaX, deltaY) {
    const {zoom, x, y} = this.#getCamera();
    const [width, height] = this.#getFrameSize();
    this.#camera = {zoom, x: clamp(x + deltaX / zoom, 0, width), y: clamp(y + deltaY / zoom, 0, height)};
    this.#drawView();
  }

  #getCamera() { return this.#camera ?? this.#computeDefaultCamera(); }

  /** @returns {[width: number, height: number]} The maximum of the expected and actual sizes. */
  #getFrameSize() {
    const {expected_size: expectedSize = [1, 1], actual_size: actualSize = [1, 1]} = this.#frame ?? {};
    return [Math.max(expectedSize[0], actualSize[0]), Math.max(expectedSize[1], actualSize[1])];
  }

  /** @returns {Rect[]} One pane, or two side by side; they are stacked if that enlarges the frame by over 30%. */
  #computePanes() {
    const {clientWidth: width, clientHeight: height} = this.#canvas;
    if (this.viewMode !== 'side') return [{x: 0, y: 0, width, height}];
    const [frameWidth, frameHeight] = this.#getFrameSize();
    const isStacked = Math.min(width / frameWidth, height / 2 / frameHeight) >
        1.3 * Math.min(width / 2 / frameWidth, height / frameHeight);
    const paneSize = Math.floor((isStacked ? height : width) / 2) - 2;
    return [0, paneSize + 4].map(
        (start) => isStacked ? {x: 0, y: start, width, height: paneSize} : {x: start, y: 0, width: paneSize, height});
  }

  #computeDefaultCamera() { return this.#computeCamera([0, 0, ...this.#getFrameSize()], 0.96); }

  /** @type {(bounds: Bounds, paneFraction: number) => Camera} */
  #computeCamera([x, y, width, height], paneFraction) {
    const [pane] = this.#computePanes();
    const zoom = Math.min(paneFraction * pane.width / width, paneFraction * pane.height / height, MAX_ZOOM / 2);
    // An integer zoom gives all magnified pixels the same size.
    return {zoom: zoom > 2 ? Math.floor(zoom) : zoom, x: x + width / 2, y: y + height / 2};
  }

  /**
   * Returns the canvas position of the image's top left corner.
   * @param {Rect} pane
   */
  #computeImageOrigin(pane) {
    const {zoom, x, y} = this.#getCamera();
    return {x: Math.round(pane.x + pane.width / 2 - x * zoom), y: Math.round(pane.y + pane.height / 2 - y * zoom)};
  }

  #drawView() {
    if (!this.#frame) return;
    const context = resetCanvas(this.#canvas);
    const [firstPane, secondPane] = this.#computePanes();
    if (this.viewMode === 'side') {
      this.#drawPane(context, firstPane, 'expected');
      this.#drawPane(context, secondPane, 'actual');
    } else if (this.viewMode === 'wipe') {
      this.#drawWipe(context, firstPane);
    } else if (this.viewMode === 'blink') {
      this.#drawPane(context, firstPane, this.blinkShowsActual ? 'actual' : 'expected');
    } else {
      const role = 'diff' in this.#images ? 'diff' : 'actual' in this.#images ? 'actual' : 'expected';
      this.#drawPane(context, firstPane, role);
    }
    this.#onZoom(this.#getCamera().zoom);
  }

  /** @type {(context: CanvasRenderingContext2D, pane: Rect, role: ImageRole, clipRect?: Rect) => void} */
  #drawPane(context, pane, role, clipRect = pane) {
    context.save();
    context.beginPath();
    context.rect(clipRect.x, clipRect.y, clipRect.width, clipRect.height);
    context.clip();
    const image = this.#images[role];
    if (image) {
      this.#drawImage(context, pane, image);
    } else {
      context.fillStyle = getThemeColor('muted');
      context.textAlign = 'center';
      const message = image === null ? 'Keep kadr-report-images beside this page' : `No ${role} image`;
      context.fillText(message, clipRect.x + clipRect.width / 2, clipRect.y + clipRect.height / 2);
    }
    this.#drawLabel(context, role, clipRect);
    context.restore();
  }

  /** @type {(context: CanvasRenderingContext2D, pane: Rect, image: HTMLImageElement) => void} */
  #drawImage(context, pane, image) {
    const {zoom} = this.#getCamera();
    const {x, y} = this.#computeImageOrigin(pane);
    const [width, height] = [image.width * zoom, image.height * zoom];
    context.fillStyle = this.#createBackdropPattern(context);
    context.fillRect(x, y, width, height);
    context.imageSmoothingEnabled = zoom < 1;
    context.imageSmoothingQuality = 'high';
    context.drawImage(image, x, y, width, height);

    if (zoom >= MIN_GRID_ZOOM) {
      context.fillStyle = '#80808055';
      /** @type {(origin: number, paneEdge: number) => number} */
      const findFirstLine = (origin, paneEdge) => origin + Math.max(0, Math.floor((paneEdge - origin) / zoom)) * zoom;
      for (let lineX = findFirstLine(x, pane.x); lineX < Math.min(x + width, pane.x + pane.width); lineX += zoom) {
        context.fillRect(Math.round(lineX), y, 1, height);
      }
      for (let lineY = findFirstLine(y, pane.y); lineY < Math.min(y + height, pane.y + pane.height); lineY += zoom) {
        context.fillRect(x, Math.round(lineY), width, 1);
      }
      const worstPixel = this.#frame?.worst_pixel?.at;
      if (worstPixel) this.#drawPixelOutline(context, x + worstPixel[0] * zoom, y + worstPixel[1] * zoom, zoom);
    }
    if (this.#frame?.bounds) {
      // The margin keeps the outline off the changed pixels, and visible around a single pixel.
      const [left, top, boundsWidth, boundsHeight] = this.#frame.bounds.map((length) => length * zoom);
      context.strokeStyle = getThemeColor('changed');
      context.setLineDash([5, 4]);
      context.strokeRect(Math.round(x + left) - 5.5, Math.round(y + top) - 5.5, boundsWidth + 11, boundsHeight + 11);
    }
  }

  /**
   * Draws a dark and a light outline, so that one contrasts with any pixel colour.
   * @type {(context: CanvasRenderingContext2D, x: number, y: number, size: number) => void}
   */
  #drawPixelOutline(context, x, y, size) {
    for (const [colorName, margin] of Object.entries({background: 0.5, text: 1.5})) {
      context.strokeStyle = getThemeColor(colorName);
      context.strokeRect(x - margin, y - margin, size + 2 * margin, size + 2 * margin);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #createBackdropPattern(context) {
    const tile = Object.assign(document.createElement('canvas'), {width: 16, height: 16});
    const tileContext = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
    for (let cell = 0; cell < 4; ++cell) {
      tileContext.fillStyle = BACKDROP_COLORS[this.backdropIndex % BACKDROP_COLORS.length][cell % 3 === 0 ? 0 : 1];
      tileContext.fillRect(cell % 2 * 8, (cell >> 1) * 8, 8, 8);
    }
    return /** @type {CanvasPattern} */ (context.createPattern(tile, 'repeat'));
  }

  /** @type {(context: CanvasRenderingContext2D, text: string, rect: Rect) => void} */
  #drawLabel(context, text, rect) {
    context.fillStyle = getThemeColor('surface') + 'e8';
    context.beginPath();
    context.roundRect(rect.x + 10, rect.y + 10, context.measureText(text).width + 20, 24, 12);
    context.fill();
    context.fillStyle = getThemeColor('text');
    context.textAlign = 'left';
    context.fillText(text, rect.x + 20, rect.y + 22);
  }

  /** @type {(context: CanvasRenderingContext2D, pane: Rect) => void} */
  #drawWipe(context, pane) {
    const dividerX = Math.round(pane.width * this.wipeFraction);
    this.#drawPane(context, pane, 'expected', {...pane, width: dividerX});
    this.#drawPane(context, pane, 'actual', {...pane, x: dividerX, width: pane.width - dividerX});
    context.fillStyle = getThemeColor('text');
    context.shadowColor = '#000';
    context.shadowBlur = 4;
    context.beginPath();
    context.rect(dividerX - 1, 0, 2, pane.height);
    context.roundRect(dividerX - 6, pane.height - 64, 12, 44, 6);
    context.fill();
  }

  /** @param {MouseEvent} event */
  #findPane({offsetX, offsetY}) {
    const panes = this.#computePanes();
    return panes.findLast((pane) => offsetX >= pane.x && offsetY >= pane.y) ?? panes[0];
  }

  /** @param {MouseEvent} event */
  #isOverDivider({offsetX}) {
    return this.viewMode === 'wipe' && Math.abs(offsetX - this.wipeFraction * this.#canvas.clientWidth) < 16;
  }

  /** @param {(pixel: number[] | null) => void} onHover */
  #addPointerListeners(onHover) {
    let isDraggingDivider = false;
    let previousEvent = {clientX: 0, clientY: 0};
    addDragListeners(this.#canvas, (event) => {
      isDraggingDivider = this.#isOverDivider(event);
      previousEvent = event;
    }, (event) => {
      if (isDraggingDivider) this.updateSettings({wipeFraction: event.offsetX / this.#canvas.clientWidth});
      else this.panCamera(previousEvent.clientX - event.clientX, previousEvent.clientY - event.clientY);
      previousEvent = event;
    });

    this.#canvas.addEventListener('pointermove', (event) => {
      this.#canvas.style.cursor = this.#isOverDivider(event) ? 'ew-resize' : '';
      const origin = this.#computeImageOrigin(this.#findPane(event));
      const {zoom} = this.#getCamera();
      const pixel = [event.offsetX - origin.x, event.offsetY - origin.y].map((offset) => Math.floor(offset / zoom));
      onHover(this.#getFrameSize().every((size, axis) => pixel[axis] >= 0 && pixel[axis] < size) ? pixel : null);
    });
    this.#canvas.addEventListener('pointerleave', () => onHover(null));
    this.#canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pane = this.#findPane(event);
      const offset = {x: event.offsetX - pane.x - pane.width / 2, y: event.offsetY - pane.y - pane.height / 2};
      this.zoomCamera(2 ** (-event.deltaY / 300), offset);
    }, {passive: false});
  }
}

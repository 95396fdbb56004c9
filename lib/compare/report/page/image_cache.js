/* exported ImageCache */

/** @typedef {Partial<Record<ImageRole, HTMLImageElement | null>>} FrameImages Null if the file failed to load. */

const MAX_CACHED_IMAGES = 48;

/** A bounded FIFO cache of image requests, which playback fills ahead of the current frame. */
class ImageCache {
  /** @type {Map<string, Promise<HTMLImageElement | null>>} */
  #requests = new Map();

  /**
   * @param {FrameResult} frame
   * @returns {Promise<FrameImages>}
   */
  async loadFrameImages(frame) {
    const entries = Object.entries(frame.images ?? {}).map(async ([role, url]) => [role, await this.#loadImage(url)]);
    return Object.fromEntries(await Promise.all(entries));
  }

  /** @param {string} url */
  #loadImage(url) {
    if (!this.#requests.has(url)) {
      this.#requests.set(url, new Promise((resolve) => {
        const image = new Image();
        image.onload = () => resolve(image);
        image.onerror = () => resolve(null);
        image.src = url;
      }));
      const [oldestUrl] = this.#requests.keys();
      if (this.#requests.size > MAX_CACHED_IMAGES) this.#requests.delete(oldestUrl);
    }
    return this.#requests.get(url);
  }
}

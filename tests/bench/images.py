"""Generates the benchmark images from a seed, so that the repository stores none."""
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Pixels = NDArray[np.uint8]


def generate_painting(width: int, height: int, seed: int) -> Pixels:
    """Returns multi-octave value noise, which has about the compression ratio of a digital painting."""
    generator = np.random.default_rng(seed)
    values = np.full((height, width, 3), 128.0)
    for cell_size, amplitude in ((240, 70), (40, 30), (8, 12), (3, 5)):
        noise = generator.integers(0, 256, (height // cell_size + 1, width // cell_size + 1, 3), dtype=np.uint8)
        octave = np.asarray(Image.fromarray(noise).resize((width, height), Image.Resampling.BICUBIC))
        values += (octave - 128.0) * amplitude / 128
    return values.clip(0, 255).astype(np.uint8)


def generate_ellipse_mask(width: int, height: int) -> Pixels:
    """Returns the antialiased alpha of an ellipse that is inset by one pixel."""
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    alpha: Pixels = ((1 - np.hypot(x, y)) * 128 * min(width, height)).clip(0, 255).astype(np.uint8)
    return alpha


def generate_sprite(width: int, height: int, seed: int) -> Pixels:
    return np.dstack([generate_painting(width, height, seed), generate_ellipse_mask(width, height)])


def generate_flat_shapes(width: int, height: int, seed: int) -> Pixels:
    """Returns antialiased ellipses and rectangles in eight flat colours."""
    generator = np.random.default_rng(seed)
    palette = [tuple(color) for color in generator.integers(0, 256, (8, 3))]
    image = Image.new("RGB", (3 * width, 3 * height), palette[0])
    context = ImageDraw.Draw(image)
    for i in range(40):
        center, radius = generator.random(2) * image.size, generator.random(2) * image.size / 6
        (context.ellipse if i % 2 else context.rectangle)([*(center - radius), *(center + radius)], palette[i % 8])
    return np.asarray(image.resize((width, height), Image.Resampling.BOX))


def generate_pixel_art(size: int, seed: int) -> Pixels:
    """Returns noise quantized to a six-colour palette."""
    palette = np.random.default_rng(seed).integers(0, 256, (6, 3), dtype=np.uint8)
    pixels: Pixels = palette[generate_painting(size, size, seed)[:, :, 0] // 3 % 6]
    return pixels


def write_png(path: Path, pixels: Pixels) -> None:
    Image.fromarray(pixels).save(path, compress_level=3)


def write_images(directory: Path, width: int, height: int, sprite_size: int, seed: int) -> None:
    """Writes backgrounds for a `width` x `height` canvas, and square sprites of `sprite_size` pixels."""
    mask = generate_ellipse_mask(sprite_size, sprite_size)
    binary_mask = generate_ellipse_mask(sprite_size // 8, sprite_size // 8) // 128 * 255
    images = {
        "painting": generate_painting(width, height, seed),
        "large-painting": generate_painting(width * 4 // 3, height * 4 // 3, seed + 1),
        "flat-background": generate_flat_shapes(width, height, seed),
        "tile": generate_pixel_art(48, seed),
        "tile-map": np.tile(generate_pixel_art(16, seed), (height // 48 + 8, width // 48 + 8, 1)),
        "sprite": generate_sprite(sprite_size, sprite_size, seed + 2),
        "large-sprite": generate_sprite(3 * sprite_size, 3 * sprite_size, seed + 2),
        "particle": generate_sprite(12, 12, seed + 3),
        "opaque-sprite": generate_painting(sprite_size, sprite_size, seed + 2),
        "mask": mask,
        "flat-sprite": np.dstack([generate_flat_shapes(sprite_size, sprite_size, seed + 4), mask]),
        "pixel-sprite": np.dstack([generate_pixel_art(sprite_size // 8, seed + 5), binary_mask]),
    }
    for name, pixels in images.items():
        write_png(directory / f"{name}.png", pixels)

#include "encode/png/png_frame_encoder.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "core/parallel.h"
#include "encode/png/fast_png.h"
#include "encode/png/small_png.h"
#include "image/region.h"
#include "support/image_matchers.h"
#include "support/libpng.h"
#include "support/property.h"
#include "support/random_generator.h"
#include "support/simd_targets.h"

namespace kadr::encode {
namespace {

image::RgbaImage decode_rgba_with_libpng(ByteSpan file) {
  const image::Rgba16Image wide_image = decode_16_with_libpng(file);
  image::RgbaImage pixels(wide_image.get_size());
  const auto narrow_sample = [](unsigned sample) { return static_cast<std::uint8_t>(sample / 257); };
  std::transform(
      wide_image.get_pixels().begin(), wide_image.get_pixels().end(), pixels.get_pixels().begin(),
      [&](auto p) { return Rgba{narrow_sample(p.r), narrow_sample(p.g), narrow_sample(p.b), narrow_sample(p.a)}; });
  return pixels;
}

std::size_t measure_libpng_size(const image::RgbaImage& pixels) {
  const ByteSpan samples(&pixels.get_pixels()[0].r, pixels.get_pixels().size_bytes());
  return encode_with_libpng(pixels.get_size(), samples, {}).size();
}

/// A base frame with rectangular patches, usable as a `PngFrameEncoder::Frame`.
struct PatchedFrame {
  image::RgbaImage pixels;
  std::vector<PixelRect> patches;

  void add_patch(const image::RgbaImage& patch_pixels, int left, int top) {
    const PixelRect patch =
        PixelRect::from_position_and_size(left, top, patch_pixels.get_size()) & PixelRect::from_size(pixels.get_size());
    for (int y = patch.top; y < patch.bottom; ++y) {
      for (int x = patch.left; x < patch.right; ++x) pixels.get_pixel(x, y) = patch_pixels.get_pixel(x - left, y - top);
    }
    patches.push_back(patch);
  }

  void operator()(const std::function<void(const image::DamagedBand&)>& sink) const {
    constexpr int kMargin = PngFrameEncoder::kFilterMargin;
    image::Region damage(pixels.get_size());
    for (const PixelRect& patch : patches)
      damage.add_rect({patch.left, patch.top, patch.right + kMargin, patch.bottom + kMargin});
    ImageBandReader bands(pixels);
    for (int index = 0; index < damage.get_band_count(); ++index) {
      image::DamagedBand band = bands.read_band(index * image::kBandHeight);
      band.occludes_base_frame = false;
      band.damage = damage.get_band_mask(index);
      if (band.damage != 0) sink(band);
    }
  }
};

PatchedFrame add_random_patches(RandomGenerator& random, const image::RgbaImage& base_frame, bool is_opaque) {
  PatchedFrame frame{base_frame};
  for (int patch_count = random.generate_int(0, 3); patch_count > 0; --patch_count) {
    const PixelSize size{random.generate_int(1, base_frame.get_width()),
                         random.generate_int(1, base_frame.get_height())};
    const int left = random.generate_int(0, base_frame.get_width() - 1);
    frame.add_patch(generate_random_image(random, size, is_opaque), left,
                    random.generate_int(0, base_frame.get_height() - 1));
  }
  return frame;
}

Bytes encode_spliced_file(const image::RgbaImage& base_frame, bool is_opaque, const PatchedFrame& sample,
                          const PatchedFrame& frame) {
  const PngFrameEncoder::Frame sample_frame = sample;
  const image::BaseFrameRows rows(base_frame.get_size(), [&](const image::BaseFrameRows::RowSink& sink) {
    for (int y = 0; y < base_frame.get_height(); ++y) sink(y, base_frame.get_row(y));
  });
  const PngFrameEncoder encoder({.size = base_frame.get_size(), .is_opaque = is_opaque}, &rows, {&sample_frame, 1});
  PngFrameEncoder::Context context;
  const ByteSpan file = encoder.encode_frame(frame, context);
  return {file.begin(), file.end()};
}

int generate_int(int min, int max) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(min, max + 1)); }

PixelSize generate_frame_size() {
  return {generate_int(1, *rc::gen::element(40, 40, 700)), generate_int(1, *rc::gen::element(20, 20, 90))};
}

TEST(PngFrameEncoder, AnySizeAndDamageRoundTripsThroughLibpng) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed, bool is_opaque) {
    RandomGenerator noise(seed);
    const PixelSize size = generate_frame_size();
    const image::RgbaImage base_frame = generate_random_image(noise, size, is_opaque);
    const auto generate_frame = [&] {
      PatchedFrame frame{base_frame};
      for (int patch_count = generate_int(0, 3); patch_count > 0; --patch_count) {
        const PixelSize patch_size{generate_int(1, size.width), generate_int(1, size.height)};
        const int left = generate_int(0, size.width - 1);
        frame.add_patch(generate_random_image(noise, patch_size, is_opaque), left, generate_int(0, size.height - 1));
      }
      return frame;
    };
    const PatchedFrame sample = generate_frame();
    const PatchedFrame frame = generate_frame();
    RC_ASSERT(describe_image_difference(
                  decode_rgba_with_libpng(encode_spliced_file(base_frame, is_opaque, sample, frame)), frame.pixels) ==
              "");
  }));
}

TEST(PngFrameEncoder, ExtremeSizesRoundTrip) {
  RandomGenerator random(1);
  for (const PixelSize size : {PixelSize{1, 1}, PixelSize{16'384, 3}, PixelSize{1, 300}}) {
    const image::RgbaImage base_frame = generate_random_image(random, size, false);
    const PatchedFrame frame = add_random_patches(random, base_frame, false);
    EXPECT_THAT(decode_rgba_with_libpng(encode_spliced_file(base_frame, false, frame, frame)),
                EqualsImage(frame.pixels))
        << size.width;
  }
}

TEST(PngFrameEncoder, TallSolidBaseFrameRoundTripsWithAnyDamage) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    RandomGenerator random(seed);
    PatchedFrame base_frame{image::RgbaImage({50, random.generate_int(200, 400)}, {9, 8, 7, 255})};
    base_frame.add_patch(generate_random_image(random, {30, 3}, true), 5,
                         62 + 64 * random.generate_int(0, 2) + random.generate_int(-2, 2));
    const PatchedFrame frame = add_random_patches(random, base_frame.pixels, true);
    EXPECT_THAT(decode_rgba_with_libpng(encode_spliced_file(base_frame.pixels, true, frame, frame)),
                EqualsImage(frame.pixels))
        << seed;
  }
}

TEST(PngFrameEncoder, EverySimdTargetWritesTheSameBytes) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    RandomGenerator random(seed);
    const bool is_opaque = seed % 2 == 0;
    const image::RgbaImage base_frame = generate_random_image(random, {random.generate_int(100, 300), 40}, is_opaque);
    const PatchedFrame frame = add_random_patches(random, base_frame, is_opaque);
    const Bytes expected_spliced_file = encode_spliced_file(base_frame, is_opaque, frame, frame);
    const Bytes small_file = encode_small_png(base_frame, is_opaque);
    for_each_simd_target([&] {
      EXPECT_TRUE(encode_spliced_file(base_frame, is_opaque, frame, frame) == expected_spliced_file) << seed;
      EXPECT_TRUE(encode_small_png(base_frame, is_opaque) == small_file) << seed;
    });
  }
}

TEST(PngFrameEncoder, CompressesStaticAndDamagedTilesLikeLibpng) {
  RandomGenerator random(2);
  image::RgbaImage tile({32, 32});
  for (Rgba& pixel : tile.get_pixels())
    pixel = {static_cast<std::uint8_t>(random.generate_int(0, 3) * 80), 90, 20, 255};
  PatchedFrame tiled_image{image::RgbaImage({640, 128})};
  for (int i = 0; i < 20 * 4; ++i) tiled_image.add_patch(tile, i % 20 * 32, i / 20 * 32);
  const PatchedFrame static_frame{tiled_image.pixels};

  const double max_size = 1.3 * measure_libpng_size(tiled_image.pixels);
  EXPECT_LT(encode_spliced_file(tiled_image.pixels, false, static_frame, static_frame).size(), max_size);
  EXPECT_LT(encode_spliced_file(image::RgbaImage({640, 128}), false, tiled_image, tiled_image).size(), max_size);
}

TEST(EncodePng, FastAndSmallFilesRoundTripThroughLibpng) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed, bool is_opaque) {
    RandomGenerator random(seed);
    const image::RgbaImage pixels = generate_random_image(random, generate_frame_size(), is_opaque);
    RC_ASSERT(describe_image_difference(decode_rgba_with_libpng(encode_fast_png(pixels, is_opaque)), pixels) == "");
    RC_ASSERT(describe_image_difference(decode_rgba_with_libpng(encode_small_png(pixels, is_opaque)), pixels) == "");
  }));
}

TEST(EncodeFastPng, StripsRoundTripWithEqualBytesAtAnyThreadCount) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    RandomGenerator random(seed);
    const image::RgbaImage pixels = generate_random_image(
        random, {random.generate_int(1, 90), 256 * random.generate_int(0, 4) + random.generate_int(1, 20)}, false);
    const StripRenderer render_strip = [&](int top, image::RgbaImage& strip) {
      for (int y = std::max(top, 0); y < std::min(top + strip.get_height(), pixels.get_height()); ++y)
        std::copy_n(pixels.get_row(y).begin(), pixels.get_width(), strip.get_row(y - top).begin());
    };
    Bytes serial_file;
    run_with_thread_count(1, [&] { serial_file = encode_fast_png(pixels.get_size(), render_strip, {}); });
    EXPECT_THAT(decode_rgba_with_libpng(serial_file), EqualsImage(pixels)) << seed;
    run_with_thread_count(
        3, [&] { EXPECT_TRUE(encode_fast_png(pixels.get_size(), render_strip, {}) == serial_file) << seed; });
  }
}

TEST(EncodeFastPng, SizeIsIndependentOfTheContentsRow) {
  const auto measure_file_size = [](int top) {
    RandomGenerator random(5);
    image::RgbaImage pixels({1920, 1080});
    for (int y = top; y < top + 100; ++y) {
      for (Rgba& pixel : pixels.get_row(y).first(400))
        pixel = {static_cast<std::uint8_t>(random.generate_int(0, 9)),
                 static_cast<std::uint8_t>(random.generate_int(0, 5)), 0, 255};
    }
    return static_cast<double>(encode_fast_png(pixels, false).size());
  };
  EXPECT_NEAR(measure_file_size(900) / measure_file_size(1), 1, 0.01);
}

TEST(EncodeSmallPng, SizeMatchesLibpngWhenSampleStripsMissTheDetail) {
  for (const int top : {0, 1000}) {
    RandomGenerator random(6);
    image::RgbaImage pixels({1920, 1080}, {90, 120, 200, 255});
    for (Rgba& pixel : pixels.get_pixels().subspan(top * 1920, 40 * 1920)) {
      const int color = random.generate_int(1, 8);
      const auto compute_channel = [&](int factor) { return static_cast<std::uint8_t>(color * color * factor); };
      pixel = {compute_channel(37), compute_channel(101), compute_channel(59), 255};
    }
    EXPECT_LT(encode_small_png(pixels, true).size(), 1.05 * measure_libpng_size(pixels)) << top;
  }
}

TEST(EncodeSmallPng, BeatsLibpngOnNoiseAndMatchesItOnTiles) {
  RandomGenerator random(3);
  image::RgbaImage noisy_image({256, 512});
  image::RgbaImage tiled_image(noisy_image.get_size());
  for (int y = 0; y < noisy_image.get_height(); ++y) {
    for (int x = 0; x < noisy_image.get_width(); ++x) {
      const auto add_noise = [&](int base) {
        return static_cast<std::uint8_t>(base + random.generate_int(0, 1) * random.generate_int(0, 3));
      };
      noisy_image.get_pixel(x, y) = {add_noise(x / 2), add_noise(y / 4), add_noise(90), 255};
      tiled_image.get_pixel(x, y) = noisy_image.get_pixel(x % 64, y);
    }
  }
  const Bytes small_file = encode_small_png(noisy_image, false);
  EXPECT_THAT(decode_rgba_with_libpng(small_file), EqualsImage(noisy_image));
  EXPECT_LE(small_file.size(), encode_fast_png(noisy_image, false).size());
  EXPECT_LT(small_file.size(), measure_libpng_size(noisy_image));
  EXPECT_LT(encode_small_png(tiled_image, false).size(), 1.05 * measure_libpng_size(tiled_image));
}

}  // namespace
}  // namespace kadr::encode

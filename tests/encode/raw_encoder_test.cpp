#include "encode/raw_encoder.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "support/image_matchers.h"
#include "support/property.h"

namespace kadr::encode {
namespace {

/// Frame 0 is transparent. Each later frame fills one rectangle of the previous frame.
struct MockFrameReader : FrameReader {
  explicit MockFrameReader(PixelSize size)
      : frames{image::RgbaImage(size)}, changed_rects{PixelRect::from_size(size)} {}

  void add_frame(const PixelRect& rect, Rgba color) {
    changed_rects.push_back(rect & changed_rects.front());
    frames.push_back(frames.back());
    for (int y = rect.top; y < changed_rects.back().bottom; ++y) {
      for (int x = rect.left; x < changed_rects.back().right; ++x) frames.back().get_pixel(x, y) = color;
    }
  }

  image::Region compute_damage(int index) override { return {frames[index].get_size(), changed_rects[index]}; }

  void read_region(int index, const image::Region& region, image::ImageView output) override {
    region.for_each_rect([&](const PixelRect& rect) {
      for (int y = rect.top; y < rect.bottom; ++y)
        std::copy_n(&frames[index].get_pixel(rect.left, y), rect.get_width(),
                    output.get_span(y, rect.left, rect.right).data());
    });
  }

  ByteSpan read_png_data(int /*index*/) override { return {}; }

  std::vector<image::RgbaImage> frames;
  std::vector<PixelRect> changed_rects;
};

/// `frame` over black, with its dimensions rounded up to even numbers by clamping the coordinates.
image::RgbaImage convert_to_opaque_even_size(const image::RgbaImage& frame) {
  const auto [width, height] = frame.get_size();
  image::RgbaImage output({(width + 1) / 2 * 2, (height + 1) / 2 * 2});
  for (int y = 0; y < output.get_height(); ++y) {
    for (int x = 0; x < output.get_width(); ++x) {
      const Rgba pixel = frame.get_pixel(std::min(x, width - 1), std::min(y, height - 1));
      output.get_pixel(x, y) = {static_cast<std::uint8_t>((pixel.r * pixel.a + 127) / 255), 0, 0, 255};
    }
  }
  return output;
}

TEST(RawEncoder, ReconstructsEveryFrameFromDamage) {
  EXPECT_TRUE(rc::check([](bool has_limits) {
    const PixelSize size{*rc::gen::inRange(1, 80), *rc::gen::inRange(1, 80)};
    const auto coordinate = rc::gen::inRange(0, 64);
    const auto channel = rc::gen::arbitrary<std::uint8_t>();
    using Fill = std::tuple<int, int, int, int, std::uint8_t, std::uint8_t>;
    MockFrameReader reader(size);
    for (const auto& [x, y, width, height, red, alpha] : *rc::gen::container<std::vector<Fill>>(
             rc::gen::tuple(coordinate, coordinate, coordinate, coordinate, channel, channel))) {
      reader.add_frame({x, y, x + width, y + height}, {red, 0, 0, alpha});
    }

    Bytes frame_bytes;
    RawEncoder encoder({.size = size, .limits = {.supports_alpha = !has_limits, .supports_odd_size = !has_limits}},
                       [&](ByteSpan bytes) { frame_bytes.assign_range(bytes); });
    for (int index = 0; index < std::ssize(reader.frames); ++index) {
      encoder.write_packet(encoder.encode_frame(index, reader));
      const image::RgbaImage expected =
          has_limits ? convert_to_opaque_even_size(reader.frames[index]) : reader.frames[index];
      image::RgbaImage actual(expected.get_size());
      RC_ASSERT(frame_bytes.size() == actual.get_pixels().size_bytes());
      std::memcpy(static_cast<void*>(actual.get_pixels().data()), frame_bytes.data(), frame_bytes.size());
      RC_ASSERT(describe_image_difference(actual, expected) == "");
    }
  }));
}

}  // namespace
}  // namespace kadr::encode

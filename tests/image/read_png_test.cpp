#include <gmock/gmock.h>

#include <format>
#include <random>

#include "encode/png/small_png.h"
#include "image/read_image.h"
#include "support/image_matchers.h"
#include "support/libpng.h"
#include "support/simd_targets.h"
#include "support/tagged_png.h"
#include "support/temporary_directory.h"

namespace kadr::image {
namespace {

using testing::HasSubstr;

/// Returns noise with many zeros and near-ties, the edge cases of predictors and colour keys.
Bytes generate_edge_case_samples(PixelSize size) {
  std::mt19937 random(size.get_area());
  Bytes samples(size.get_area() * sizeof(Rgba16));
  for (std::uint8_t& sample : samples) sample = random() % 2 == 0 ? random() : random() % 4 * (random() % 3);
  std::fill_n(samples.begin(), sizeof(Rgba16), 0);
  return samples;
}

RgbaImage truncate_to_8_bits(const Rgba16Image& image_16) {
  RgbaImage image(image_16.get_size());
  std::ranges::transform(image_16.get_pixels(), image.get_pixels().begin(), [](Rgba16 pixel) {
    const auto get_upper_byte = [](int value) { return static_cast<std::uint8_t>(value >> 8); };
    return Rgba{get_upper_byte(pixel.r), get_upper_byte(pixel.g), get_upper_byte(pixel.b), get_upper_byte(pixel.a)};
  });
  return image;
}

std::string get_png_error(ByteSpan content) {
  return capture_error_message([&] { decode_image(content, "a.png"); });
}

/// Returns a PNG with valid CRCs and `stream` as its IDAT data.
Bytes wrap_idat_stream(PixelSize size, ByteSpan stream, std::string_view extra_chunk = "teSt") {
  Bytes file = encode_png_header({.size = size});
  append_png_chunk(file, "IDAT", stream);
  append_png_chunk(file, extra_chunk, {});
  append_png_chunk(file, "IEND", {});
  return file;
}

TEST(ReadPng, EveryColorTypeAndDepthMatchesLibpng) {
  const std::vector<std::pair<int, std::vector<int>>> depths_by_type{
      {0, {1, 2, 4, 8, 16}}, {2, {8, 16}}, {3, {1, 2, 4, 8}}, {4, {8, 16}}, {6, {8, 16}}};
  for (const auto& [color_type, depths] : depths_by_type) {
    for (const int bit_depth : depths) {
      for (int variant = 0; variant < 4; ++variant) {
        for (const PixelSize size : {PixelSize{1, 1}, {3, 2}, {37, 11}}) {
          SCOPED_TRACE(std::format("type {} depth {} variant {} width {}", color_type, bit_depth, variant, size.width));
          const PngFormat format{color_type, bit_depth, variant % 2 == 1, variant >= 2 && color_type < 4};
          const Bytes file = encode_with_libpng(size, generate_edge_case_samples(size), format);
          const Rgba16Image expected = decode_16_with_libpng(file);

          EXPECT_THAT(decode_image(file, "a.png"), EqualsImage(truncate_to_8_bits(expected)));
          EXPECT_TRUE(decode_image_16(file, "a.png") == expected);
          EXPECT_EQ(is_16_bit_image(file), bit_depth == 16);
        }
      }
    }
  }
}

TEST(ReadPng, EveryFilterSequenceMatchesLibpngOnEverySimdTarget) {
  const std::vector<std::vector<int>> filter_sequences{
      {PNG_FILTER_NONE},  {PNG_FILTER_SUB},
      {PNG_FILTER_UP},    {PNG_FILTER_AVG},
      {PNG_FILTER_PAETH}, {PNG_FILTER_PAETH, PNG_FILTER_AVG, PNG_FILTER_NONE, PNG_FILTER_UP, PNG_FILTER_SUB}};
  for (const int color_type : {PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA}) {
    for (const std::vector<int>& filters : filter_sequences) {
      for (const PixelSize size : {PixelSize{2, 9}, {3, 4}, {4, 21}, {5, 6}, {6, 1}, {131, 43}}) {
        const Bytes file =
            encode_with_libpng(size, generate_edge_case_samples(size), {.color_type = color_type, .filters = filters});
        const RgbaImage expected = truncate_to_8_bits(decode_16_with_libpng(file));

        for_each_simd_target([&] {
          EXPECT_THAT(decode_image(file, "a.png", ColorValues::srgb, RgbaImage({9, 9}, {1, 2, 3, 4})),
                      EqualsImage(expected))
              << "type " << color_type << " filter " << filters[0] << " width " << size.width;
        });
      }
    }
  }
}

TEST(ReadPng, DetectsBitFlipAndTruncationAtEveryOffset) {
  const PixelSize size{9, 7};
  for (const int color_type : {PNG_COLOR_TYPE_RGBA, PNG_COLOR_TYPE_GRAY}) {
    const Bytes valid_file = encode_with_libpng(size, generate_edge_case_samples(size), {.color_type = color_type});
    for (std::size_t offset = 1; offset < valid_file.size(); ++offset) {
      Bytes corrupt_file = valid_file;
      corrupt_file[offset] ^= 1 << offset % 8;
      EXPECT_THAT(get_png_error(corrupt_file), HasSubstr("a.png: ")) << offset;
      EXPECT_THAT(capture_error_message([&] { verify_image(corrupt_file, "a.png"); }), HasSubstr("a.png: ")) << offset;
      EXPECT_THAT(get_png_error(ByteSpan(valid_file).first(offset)), HasSubstr("a.png: truncated PNG")) << offset;
    }
  }
}

TEST(ReadPng, PixelDataMustMatchImageSizeAndChecksum) {
  Bytes stream = encode::deflate_image(RgbaImage({4, 4}, {9, 9, 9, 9}), false);
  EXPECT_EQ(get_png_error(wrap_idat_stream({4, 4}, stream)), "no error");
  EXPECT_THAT(get_png_error(wrap_idat_stream({4, 5}, stream)), HasSubstr("too little pixel data"));
  EXPECT_THAT(get_png_error(wrap_idat_stream({4, 3}, stream)), HasSubstr("too much pixel data"));
  EXPECT_THAT(get_png_error(wrap_idat_stream({16'384, 16'384}, stream)), HasSubstr("too little pixel data"));
  EXPECT_THAT(get_png_error(wrap_idat_stream({4, 0}, stream)), HasSubstr("the width or height is 0"));

  stream.back() ^= 1;
  const Bytes file = wrap_idat_stream({4, 4}, stream);
  EXPECT_THAT(get_png_error(file), HasSubstr("checksum"));
  EXPECT_THAT(capture_error_message([&] { decode_image_16(file, "a.png"); }), HasSubstr("checksum"));
}

TEST(ReadPng, RejectsUnknownFilterType) {
  // A stored block with filter type 5 and one transparent pixel, followed by its Adler-32.
  const Bytes stream{0x78, 0x01, 1, 5, 0, 0xfa, 0xff, 5, 0, 0, 0, 0, 0, 30, 0, 6};
  EXPECT_THAT(get_png_error(wrap_idat_stream({1, 1}, stream)), HasSubstr("unknown filter type 5"));
}

TEST(ReadPng, RejectsOutOfRangePaletteIndex) {
  for (const int bit_depth : {2, 4, 8}) {
    for (const bool is_interlaced : {false, true}) {
      // One pixel of index 2. The palette is then truncated to `color_count` entries.
      const Bytes samples{static_cast<std::uint8_t>(2 << (8 - bit_depth))};
      const Bytes valid_file = encode_with_libpng({1, 1}, samples, {PNG_COLOR_TYPE_PALETTE, bit_depth, is_interlaced});
      const auto truncate_palette = [&](std::size_t color_count) {
        const std::size_t data_offset = view_as_text(valid_file).find("PLTE") + 4;
        Bytes file(valid_file.begin(), valid_file.begin() + data_offset - kPngChunkDataOffset);
        append_png_chunk(file, "PLTE", ByteSpan(valid_file).subspan(data_offset, 3 * color_count));
        file.insert(file.end(), valid_file.begin() + data_offset + (3 << bit_depth) + 4, valid_file.end());
        return file;
      };
      EXPECT_THAT(decode_image(truncate_palette(3), "a.png"), EqualsImage(decode_image(valid_file, "a.png")))
          << bit_depth;
      EXPECT_THAT(get_png_error(truncate_palette(2)), HasSubstr("palette index 2 is out of range for 2 colours"));
    }
  }
}

TEST(ReadPng, InterlacedPixelDataMustMatchItsLengthAndChecksum) {
  // Interlacing does not change the data of a single pixel.
  const auto get_error = [](std::uint32_t height, ByteSpan stream) {
    Bytes header = encode_big_endian({1, height});
    header.insert(header.end(), {8, PNG_COLOR_TYPE_RGBA, 0, 0, 1});
    Bytes file(std::from_range, kPngSignature);
    append_png_chunk(file, "IHDR", header);
    append_png_chunk(file, "IDAT", stream);
    append_png_chunk(file, "IEND", {});
    return get_png_error(file);
  };
  Bytes stream = encode::deflate_image(RgbaImage({1, 1}, {9, 9, 9, 9}), false);
  EXPECT_EQ(get_error(1, stream), "no error");
  EXPECT_THAT(get_error(2, stream), HasSubstr("too short"));
  stream.back() ^= 1;
  EXPECT_THAT(get_error(1, stream), HasSubstr("checksum"));
}

TEST(ReadPng, MalformedColorKeyIsRejected) {
  const Bytes png = encode::encode_small_png(RgbaImage({1, 1}, {0, 0, 0, 255}), true);
  EXPECT_THAT(get_png_error(insert_png_chunk(png, "tRNS", {0, 0})), HasSubstr("tRNS"));
}

TEST(ReadPng, RejectsAnimationAndUnknownCriticalChunks) {
  const Bytes stream = encode::deflate_image(RgbaImage({4, 4}), false);
  EXPECT_THAT(get_png_error(wrap_idat_stream({4, 4}, stream, "fdAT")), HasSubstr("animated PNG"));
  EXPECT_THAT(get_png_error(wrap_idat_stream({4, 4}, stream, "TEST")), HasSubstr("unexpected chunk \"TEST\""));
}

TEST(ReadPng, ExifOrientationRotatesEveryDepth) {
  const Bytes exif = encode_big_endian({0x4d4d002a, 8, 0x00010112, 0x00030000, 0x00010006, 0, 0});  // Orientation 6.
  Bytes prefixed_exif{'E', 'x', 'i', 'f', 0, 0};
  prefixed_exif.append_range(exif);
  for (const int bit_depth : {8, 16}) {
    const Bytes png = encode_with_libpng({3, 2}, generate_edge_case_samples({3, 2}), {.bit_depth = bit_depth});
    const Rgba16Image expected = decode_16_with_libpng(png).rotate_clockwise();
    Bytes trailing_exif(png.begin(), png.end() - 12);
    append_png_chunk(trailing_exif, "eXIf", exif);
    append_png_chunk(trailing_exif, "IEND", {});
    for (const Bytes& file :
         {insert_png_chunk(png, "eXIf", exif), insert_png_chunk(png, "eXIf", prefixed_exif), trailing_exif}) {
      EXPECT_THAT(decode_image(file, "a.png"), EqualsImage(truncate_to_8_bits(expected)));
      EXPECT_TRUE(decode_image_16(file, "a.png") == expected);
      EXPECT_EQ(verify_image(file, "a.png"), (PixelSize{2, 3}));
    }
  }
}

TEST(ReadPng, RejectsOversizedDimensionsFromHeaderAlone) {
  EXPECT_EQ(decode_image(encode::encode_small_png(RgbaImage({16'384, 1}), false), "a.png").get_width(), 16'384);
  EXPECT_THAT(get_png_error(encode_png_header({.size = {16'385, 1}})),
              HasSubstr("16385x1 exceeds the limit of 16,384"));
  EXPECT_THAT(get_png_error(encode_png_header({.size = {1, -1}})), HasSubstr("1x4294967295 exceeds the limit"));

  const TemporaryDirectory directory;
  const auto file = directory.write_file("huge.png", view_as_text(encode_png_header({.size = {40'000, 40'000}})));
  resize_file(file, std::uintmax_t{3} << 30);
  EXPECT_THAT(capture_error_message([&] { read_image(file); }), HasSubstr("40000x40000 exceeds the limit"));
}

}  // namespace
}  // namespace kadr::image

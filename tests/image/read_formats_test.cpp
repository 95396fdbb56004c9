#include <gmock/gmock.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "image/decode/formats.h"
#include "image/read_image.h"
#include "image/sample_files.h"
#include "support/image_matchers.h"
#include "support/temporary_directory.h"

namespace kadr::image {
namespace {

using testing::HasSubstr;

RgbaImage decode_string(const std::string& content) { return decode_image(view_as_bytes(content), "image"); }

std::string get_format_error(const std::string& content) {
  return capture_error_message([&] { decode_string(content); });
}

TEST(ReadImage, DecodesLosslessFormatsExactly) {
  const RgbaImage gradient = make_gradient_image();
  for (const std::string& file :
       {encode_bmp(gradient), encode_tga(gradient, false), encode_tga(gradient, true), encode_psd(gradient)}) {
    EXPECT_THAT(decode_string(file), EqualsImage(gradient));
  }
  EXPECT_THAT(decode_string(make_red_gif(1)), EqualsImage(RgbaImage({1, 1}, {255, 0, 0, 255})));
}

TEST(ReadImage, GifFrameIsDeinterlacedAndPositionedOnItsBackground) {
  // A 2x4 screen with background index 1. The frame is its right column, and stores indices 0, 0, 1, 1.
  const std::string screen = "GIF89a\2\0\4\0\x80\1\0\x0a\x14\x1e\x28\x32\x3c"s;
  const auto make_frame = [](char flags) { return ",\1\0\0\0\1\0\4\0"s + flags + "\2\4\4\xc8\x30\5\0;"s; };
  const auto make_expected = [](Rgba background, const std::array<Rgba, 4>& column) {
    RgbaImage image({2, 4}, background);
    for (int y = 0; y < 4; ++y) image.get_pixel(1, y) = column[y];
    return image;
  };
  EXPECT_THAT(decode_string(screen + make_frame(0)),
              EqualsImage(make_expected(kSecondColor, {kFirstColor, kFirstColor, kSecondColor, kSecondColor})));
  EXPECT_THAT(decode_string(screen + make_frame(0x40)),
              EqualsImage(make_expected(kSecondColor, {kFirstColor, kSecondColor, kFirstColor, kSecondColor})));
  const std::string transparent_index_1 = "!\xf9\4\1\0\0\1\0"s;
  EXPECT_THAT(decode_string(screen + transparent_index_1 + make_frame(0)),
              EqualsImage(make_expected({}, {kFirstColor, kFirstColor})));
  EXPECT_THAT(get_format_error(screen + make_frame(0).replace(1, 1, "\2")), HasSubstr("past the logical screen"));
}

TEST(ReadImage, RejectsTruncationAtEveryOffset) {
  const RgbaImage gradient = make_gradient_image();
  const std::pair<std::string, std::string> files[] = {{"BMP", encode_bmp(gradient)},
                                                       {"TGA", encode_tga(gradient, false)},
                                                       {"TGA", encode_tga(gradient, true)},
                                                       {"PSD", encode_psd(gradient)},
                                                       {"JPEG", encode_jpeg(gradient)},
                                                       {"GIF", make_red_gif(1)},
                                                       {"PSD", encode_psd(gradient, {.use_rle = true})},
                                                       {"BMP", make_indexed_bmp(4, false, {})},
                                                       {"TGA", make_indexed_tga(1)}};
  for (const auto& [name, file] : files) {
    for (std::size_t length = 0; length < file.size(); ++length) {
      // A file shorter than the 18-byte TGA header may have no detectable format.
      EXPECT_THAT(get_format_error(file.substr(0, length)), HasSubstr(length < 18 ? "image: " : "truncated " + name))
          << name << " truncated to " << length;
    }
  }
}

TEST(ReadImage, PreservesStraightAlphaPsdColors) {
  const RgbaImage straight_image = make_row_image({{16, 0, 191, 128}, {200, 220, 240, 128}, {1, 2, 3, 255}});
  for (const int bit_depth : {8, 16}) {
    for (const bool use_rle : {false, true}) {
      const std::string file = encode_psd(straight_image, {4, bit_depth, use_rle});
      EXPECT_THAT(decode_string(file), EqualsImage(straight_image)) << bit_depth << use_rle;
      EXPECT_TRUE(decode_image_16(view_as_bytes(file), "image") == expand_to_16_bits(straight_image))
          << bit_depth << use_rle;
      EXPECT_EQ(is_16_bit_image(view_as_bytes(file)), bit_depth == 16);
    }
  }
}

TEST(ReadImage, DecodesPsdPackBitsRuns) {
  const RgbaImage solid_image({5, 1}, {7, 8, 9, 255});
  const std::string header = encode_psd(solid_image, {.use_rle = true}).substr(0, 40);
  EXPECT_THAT(decode_string(header + "\0\2\0\2\0\2\xfc\7\xfc\x08\xfc\x09"s), EqualsImage(solid_image));
  EXPECT_THAT(get_format_error(header + "\0\2\0\2\0\2\xfc\7\xfc\x08\xfb\x09"s), HasSubstr("too much pixel data"));
}

TEST(ReadImage, RemovesPsdWhiteMatteOnlyIfUnambiguous) {
  const Rgba matted_pixel{204, 224, 255, 51};  // (0, 100, 255) at alpha 0.2, composited over white.
  const std::string version_info = "8BIM\x04\x21\0\0\0\0\0\0"s;
  for (const std::string& file :
       {encode_psd(make_row_image({matted_pixel, {255, 255, 255, 0}}), {.channel_count = 4}),
        encode_psd(make_row_image({matted_pixel}), {.channel_count = 4, .resources = version_info})}) {
    const Rgba pixel = decode_string(file).get_pixel(0, 0);
    EXPECT_THAT((std::array{pixel.r, pixel.g, pixel.b, pixel.a}),
                testing::Pointwise(testing::DoubleNear(1), {0, 100, 255, 51}));
  }
  EXPECT_THAT(get_format_error(encode_psd(make_row_image({matted_pixel}), {.channel_count = 4})),
              HasSubstr("white matte"));
}

TEST(ReadImage, PsdFourthChannelIsAlphaOnlyIfItIsTransparency) {
  const auto decode_alpha = [](const std::string& resources, const std::string& layers = "") {
    return decode_string(encode_psd(make_row_image({{9, 0, 0, 40}}),
                                    {.channel_count = 4, .resources = resources, .layers = layers}))
        .get_pixel(0, 0)
        .a;
  };
  const std::string selection_name = "8BIM\x03\xee\0\0\0\0\0\5\4Mask\0"s;
  const std::string identifier_prefix = "8BIM\x04\x1d\0\0\0\0\0\4\0\0\0"s;
  EXPECT_EQ(decode_alpha(selection_name), 255);
  EXPECT_EQ(decode_alpha(identifier_prefix + '\3'), 255);
  EXPECT_EQ(decode_alpha(selection_name + identifier_prefix + '\0'), 40);
  EXPECT_EQ(decode_alpha("8BIM\x03\xee\0\0\0\0\0\x0d\x0cTransparency\0"s), 40);
  EXPECT_EQ(decode_alpha(selection_name, "\0\0\0\2\0\1"s), 255);
  EXPECT_EQ(decode_alpha(selection_name, "\0\0\0\2\xff\xff"s), 40);  // A layer count of -1.
}

TEST(ReadImage, LayeredPsdWithoutMergedImageIsRejected) {
  const auto get_error = [](char has_merged_data) {
    const std::string version_info = "8BIM\x04\x21\0\0\0\0\0\5\0\0\0\1"s + has_merged_data + '\0';
    return get_format_error(encode_psd(make_gradient_image(), {.resources = version_info, .layers = "\0\0\0\2\0\1"s}));
  };
  EXPECT_THAT(get_error(0), HasSubstr("no merged image"));
  EXPECT_EQ(get_error(1), "no error");
}

TEST(ReadImage, DecodesPalettesAndRejectsOutOfRangeIndices) {
  const RgbaImage expected = RgbaImage::from_pixels({2, 2}, {kFirstColor, kSecondColor, kSecondColor, kSecondColor});
  const auto is_index_error = HasSubstr("palette index 2 is out of range for 2 colours");
  for (const bool is_os2 : {false, true}) {
    for (const int bit_depth : {1, 4, 8})
      EXPECT_THAT(decode_string(make_indexed_bmp(bit_depth, is_os2, {0, 1, 1, 1})), EqualsImage(expected))
          << bit_depth << is_os2;
    for (const int bit_depth : {4, 8})
      EXPECT_THAT(get_format_error(make_indexed_bmp(bit_depth, is_os2, {0, 0, 0, 2})), is_index_error);
  }
  EXPECT_EQ(decode_string(make_indexed_tga(1)).get_pixel(0, 0), kSecondColor);
  EXPECT_THAT(get_format_error(make_indexed_tga(2)), is_index_error);
}

TEST(ReadImage, IgnoresJpegPaddingAndTrailingData) {
  const RgbaImage solid_image({13, 11}, {200, 90, 30, 255});
  const std::string file = encode_jpeg(solid_image);
  const RgbaImage decoded_image = decode_string(file);
  const Rgba pixel = decoded_image.get_pixel(12, 10);
  EXPECT_THAT((std::array{pixel.r, pixel.g, pixel.b, pixel.a}),
              testing::Pointwise(testing::DoubleNear(2), {200, 90, 30, 255}));
  EXPECT_THAT(decode_string(std::string(file).insert(20, "padding")), EqualsImage(decoded_image));
  EXPECT_THAT(decode_string(std::string(file).insert(file.size() - 2, 40, '\0')), EqualsImage(decoded_image));
  EXPECT_THAT(decode_string(file + "a trailer"), EqualsImage(decoded_image));
}

TEST(ReadImage, RejectsCorruptJpeg) {
  const std::string file = encode_jpeg(make_gradient_image());
  std::string invalid_huffman_table = file;
  invalid_huffman_table.replace(file.find("\xff\xc4") + 5, 16, 16, '\xff');
  EXPECT_THAT(get_format_error(invalid_huffman_table), HasSubstr("Huffman table"));
  const std::string truncated_scan = file.substr(0, file.find("\xff\xda") + 20) + "\xff\xd9";
  EXPECT_THAT(get_format_error(truncated_scan), HasSubstr("premature end"));
  const std::string extraneous_data = std::string(file).insert(file.size() - 2, 40, '\x5a');
  EXPECT_THAT(get_format_error(extraneous_data), HasSubstr("extraneous bytes"));
}

TEST(ReadImage, ConvertsGreyAndCmykJpegToRgb) {
  EXPECT_THAT(decode_string(make_progressive_jpeg(1, 1)), EqualsImage(RgbaImage({8, 8}, {128, 128, 128, 255})));
  EXPECT_THAT(decode_string(make_progressive_jpeg(4, 1)), EqualsImage(RgbaImage({8, 8}, {64, 64, 64, 255})));
}

TEST(ReadImage, LimitsJpegScanCount) {
  EXPECT_EQ(get_format_error(make_progressive_jpeg(1, 100)), "no error");
  EXPECT_THAT(get_format_error(make_progressive_jpeg(1, 101)), HasSubstr("scan count exceeds the limit of 100"));
}

TEST(ReadImage, AppliesJpegExifOrientation) {
  // Six grey blocks: 0 1 2 above 3 4 5.
  RgbaImage stored_image({24, 16});
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 24; ++x) {
      const auto grey = static_cast<std::uint8_t>(20 + 40 * (y / 8 * 3 + x / 8));
      stored_image.get_pixel(x, y) = {grey, grey, grey, 255};
    }
  }
  const std::string expected_blocks[] = {"012/345/",  "210/543/",  "543/210/",  "345/012/",
                                         "03/14/25/", "30/41/52/", "52/41/30/", "25/14/03/"};
  for (int tag = 1; tag <= 8; ++tag) {
    const std::string exif = "\xff\xe1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s +
                             static_cast<char>(tag) + std::string(6, '\0');
    const std::string comment = tag % 2 == 0 ? "\xff\xfe\0\4hi"s : "";
    const RgbaImage image =
        decode_string(encode_jpeg(stored_image).insert(20, comment + exif));  // After the JFIF segment.

    std::string blocks;
    for (int y = 4; y < image.get_height(); y += 8, blocks += '/') {
      for (int x = 4; x < image.get_width(); x += 8) blocks += std::to_string(image.get_pixel(x, y).g / 40);
    }
    EXPECT_EQ(blocks, expected_blocks[tag - 1]) << tag;
  }
}

TEST(ReadImage, FlipsRightToLeftTga) {
  std::string file = encode_tga(make_gradient_image(), false);
  file[17] |= 0x10;
  EXPECT_EQ(decode_string(file).get_pixel(0, 3), make_gradient_image().get_pixel(12, 3));
}

TEST(ReadImage, ErrorNamesUnsupportedFormat) {
  std::string cmyk_psd = encode_psd(make_gradient_image(), {.channel_count = 4});
  cmyk_psd[25] = 4;
  EXPECT_THAT(get_format_error(cmyk_psd), HasSubstr("colour mode is not RGB"));
  EXPECT_THAT(get_format_error(make_red_gif(2)), HasSubstr("animated GIF"));
  EXPECT_THAT(get_format_error("RIFF\x24\0\0\0WEBPVP8 "s), HasSubstr("does not read WebP"));
  EXPECT_THAT(get_format_error("II*\0\x08\0\0\0"s), HasSubstr("does not read TIFF"));
  EXPECT_THAT(get_format_error("MM\0*\0\0\0\x08"s), HasSubstr("does not read TIFF"));
  EXPECT_THAT(get_format_error("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
  EXPECT_THAT(get_format_error("\x89PNG\n\x1a\n\0\0\0\x0dIHDR"s), HasSubstr("line endings"));
  EXPECT_THAT(get_format_error(""), HasSubstr("empty"));
  EXPECT_THAT(get_format_error("{\"layers\": []}"), HasSubstr("not a PNG, JPEG"));
}

TEST(HasImageSignature, AcceptsSupportedAndNamedFormatsOnly) {
  for (const std::string& file : {make_red_gif(1), make_indexed_tga(0), "\x89PNG\n\x1a\n"s, "RIFF\x24\0\0\0WEBP"s})
    EXPECT_TRUE(has_image_signature(view_as_bytes(file))) << file;
  for (const std::string& file : {""s, "{}"s, "RIFF\x24\0\0\0WAVE"s})
    EXPECT_FALSE(has_image_signature(view_as_bytes(file))) << file;
}

TEST(ReadImage, RejectsOversizedDimensionsInEveryFormat) {
  const RgbaImage gradient = make_gradient_image();
  const auto overwrite_bytes = [](std::string file, std::size_t offset, const std::string& bytes) {
    return file.replace(offset, bytes.size(), bytes);
  };
  const std::string jpeg = encode_jpeg(gradient);
  for (const std::string& file :
       {overwrite_bytes(encode_bmp(gradient), 18, "\1\x40"),
        overwrite_bytes(encode_bmp(gradient), 22, "\xff\xbf\xff\xff"),
        overwrite_bytes(encode_tga(gradient, true), 12, "\1\x40"), overwrite_bytes(encode_psd(gradient), 20, "\x40\1"),
        overwrite_bytes(make_red_gif(1), 6, "\1\x40"), overwrite_bytes(jpeg, jpeg.find("\xff\xc0") + 5, "\x40\1")}) {
    EXPECT_THAT(get_format_error(file), testing::ContainsRegex("16385.*exceeds the limit"));
  }
}

}  // namespace
}  // namespace kadr::image

#include <gmock/gmock.h>
#include <lcms2.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
// Requires <cstdio>.
#include <jpeglib.h>

#include "encode/png/small_png.h"
#include "image/icc_profiles.h"
#include "image/read_image.h"
#include "support/image_matchers.h"
#include "support/libpng.h"
#include "support/tagged_png.h"
#include "support/temporary_directory.h"

namespace kadr::image {
namespace {

using testing::HasSubstr;

constexpr Rgba kP3Color{200, 60, 50, 255};
constexpr Rgba kP3ColorInSrgb{217, 42, 39, 255};
const Bytes kLinearGama = encode_big_endian({100'000});
const Bytes kSrgbChrm = encode_big_endian({31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000});
const Bytes kP3Chrm = encode_big_endian({31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000});

MATCHER_P2(IsNearColor, expected, tolerance, "") {
  return std::abs(arg.r - expected.r) <= tolerance && std::abs(arg.g - expected.g) <= tolerance &&
         std::abs(arg.b - expected.b) <= tolerance && arg.a == expected.a;
}

/// Stores `profile` as one uncompressed deflate block.
Bytes insert_iccp_chunk(const Bytes& png, const Bytes& profile) {
  Bytes data{'p', 0, 0, 0x78, 1, 1};
  for (const std::size_t length : {profile.size(), ~profile.size()}) {
    data.insert(data.end(), {static_cast<std::uint8_t>(length), static_cast<std::uint8_t>(length >> 8)});
  }
  data.append_range(profile);
  std::uint32_t low = 1, high = 0;
  for (const std::uint8_t byte : profile) high = (high + (low = (low + byte) % 65521)) % 65521;
  data.append_range(encode_big_endian({high << 16 | low}));
  return insert_png_chunk(png, "iCCP", data);
}

Bytes encode_pixel_png(Rgba pixel) { return encode::encode_small_png(RgbaImage({1, 1}, pixel), false); }

/// One pixel at quality 100. `samples` are grey, RGB or inverted CMYK.
Bytes encode_pixel_jpeg(Bytes samples, J_COLOR_SPACE stored_space, const Bytes& profile) {
  jpeg_compress_struct encoder{};
  jpeg_error_mgr errors{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  unsigned char* output = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &output, &size);
  encoder.image_width = encoder.image_height = 1;
  encoder.input_components = static_cast<int>(samples.size());
  encoder.in_color_space = stored_space == JCS_YCCK ? JCS_CMYK : stored_space;
  jpeg_set_defaults(&encoder);
  jpeg_set_colorspace(&encoder, stored_space);
  jpeg_set_quality(&encoder, 100, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  if (!profile.empty()) jpeg_write_icc_profile(&encoder, profile.data(), profile.size());
  JSAMPROW row = samples.data();
  jpeg_write_scanlines(&encoder, &row, 1);
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  const Bytes file(output, output + size);
  std::free(output);
  return file;
}

Rgba decode_pixel(const Bytes& file, ColorValues values = ColorValues::srgb) {
  return decode_image(file, "image", values).get_pixel(0, 0);
}

std::string get_decode_error(const Bytes& file) {
  return capture_error_message([&] { decode_pixel(file); });
}

RgbaImage make_noise_image() {
  std::mt19937 random(1);
  RgbaImage image({64, 64});
  std::ranges::generate(std::span(&image.get_pixel(0, 0).r, 4 * image.get_size().get_area()),
                        [&] { return random() % 256; });
  return image;
}

TEST(ReadColor, DisplayP3MatchesItsMatrixAndPreservesAlpha) {
  constexpr double kP3ToSrgb[3][3] = {
      {1.224940, -0.224940, 0}, {-0.042057, 1.042057, 0}, {-0.019638, -0.078636, 1.098274}};
  RgbaImage stored_image = make_noise_image();
  stored_image.get_pixel(0, 0) = kP3Color;
  const Bytes png = encode::encode_small_png(stored_image, false);
  for (const Bytes& file : {insert_png_chunk(png, "cICP", kDisplayP3Cicp), insert_png_chunk(png, "cHRM", kP3Chrm),
                            insert_iccp_chunk(png, make_rgb_profile(kP3Primaries))}) {
    const RgbaImage converted_image = decode_image(file, "image");
    EXPECT_EQ(converted_image.get_pixel(0, 0), kP3ColorInSrgb);
    for (std::size_t i = 0; i < stored_image.get_size().get_area(); ++i) {
      const Rgba input = stored_image.get_pixels()[i], output = converted_image.get_pixels()[i];
      ASSERT_EQ(output.a, input.a);
      for (int channel = 0; channel < 3; ++channel) {
        const auto [r, g, b] = kP3ToSrgb[channel];
        const double linear = r * invert_srgb_curve(input.r / 255.0) + g * invert_srgb_curve(input.g / 255.0) +
                              b * invert_srgb_curve(input.b / 255.0);
        ASSERT_NEAR((std::array{output.r, output.g, output.b})[channel], 255 * apply_srgb_curve(linear), 0.8);
      }
    }
    RgbaImage image = decode_image(file, "image", ColorValues::stored);
    EXPECT_THAT(image, EqualsImage(stored_image));
    EXPECT_TRUE(needs_color_conversion(file, "image"));
    convert_to_srgb(image, file, "image");
    EXPECT_THAT(image, EqualsImage(converted_image));
  }
}

TEST(ReadColor, Gamma22AppliesWithNonSrgbPrimaries) {
  const Bytes file = insert_png_chunk(encode_pixel_png(kP3Color), "cHRM", kP3Chrm);
  EXPECT_EQ(decode_pixel(insert_png_chunk(file, "gAMA", encode_big_endian({45'455}))), (Rgba{219, 37, 34, 255}));
}

TEST(ReadColor, LinearGammaConvertsEveryColorTypeAtFullPrecision) {
  EXPECT_EQ(decode_pixel(insert_png_chunk(encode_pixel_png({55, 55, 55, 9}), "gAMA", kLinearGama)),
            (Rgba{128, 128, 128, 9}));
  const RgbaImage noise_image = make_noise_image();
  for (const PngFormat& format : {PngFormat{0, 4}, {0, 16}, {2, 16}, {3, 8}, {4, 8}, {4, 16}, {6, 16}}) {
    const Bytes png =
        encode_with_libpng({32, 32}, {&noise_image.get_pixel(0, 0).r, 4 * noise_image.get_size().get_area()}, format);
    const Rgba16Image stored_image = decode_16_with_libpng(png);
    std::vector<Bytes> files{insert_png_chunk(png, "gAMA", kLinearGama)};
    if (format.color_type % 4 == 0) files.push_back(insert_iccp_chunk(png, make_linear_grey_profile()));
    for (const Bytes& file : files) {
      const RgbaImage image = decode_image(file, "image");
      const Rgba16Image image_16 = decode_image_16(file, "image");
      for (std::size_t i = 0; i < stored_image.get_size().get_area(); ++i) {
        const double expected = apply_srgb_curve(stored_image.get_pixels()[i].g / 65535.0);
        ASSERT_NEAR(image.get_pixels()[i].g, 255 * expected, 0.52) << format.color_type;
        ASSERT_NEAR(image_16.get_pixels()[i].g, 65535 * expected, format.bit_depth == 16 ? 4 : 133)
            << format.color_type;
        ASSERT_EQ(image_16.get_pixels()[i].a, stored_image.get_pixels()[i].a);
      }
    }
  }
}

TEST(ReadColor, SrgbTagsPreserveEveryValue) {
  const RgbaImage stored_image = make_noise_image();
  const Bytes png = encode::encode_small_png(stored_image, false);
  const Bytes gamma_22_png = insert_png_chunk(png, "gAMA", encode_big_endian({45'455}));
  const Bytes compact_profile = make_rgb_profile({{0.6401, 0.33, 1}, {0.3, 0.5999, 1}, {0.15, 0.06, 1}}, 42);
  for (const Bytes& file : {png, gamma_22_png, insert_png_chunk(gamma_22_png, "cHRM", kSrgbChrm),
                            insert_png_chunk(png, "gAMA", encode_big_endian({0})), insert_png_chunk(png, "sRGB", {0}),
                            insert_png_chunk(png, "cICP", {1, 13, 0, 1}), insert_iccp_chunk(png, compact_profile),
                            insert_iccp_chunk(png, serialize_profile(cmsCreate_sRGBProfile()))}) {
    EXPECT_FALSE(needs_color_conversion(file, "image"));
    EXPECT_THAT(decode_image(file, "image"), EqualsImage(stored_image));
  }
}

TEST(ReadColor, PngPrecedenceIsCicpThenIccpThenSrgbThenGama) {
  Bytes file = insert_png_chunk(encode_pixel_png(kP3Color), "gAMA", kLinearGama);
  file = insert_png_chunk(file, "sRGB", {0});
  EXPECT_EQ(decode_pixel(file), kP3Color);
  file = insert_iccp_chunk(file, make_rgb_profile(kP3Primaries));
  EXPECT_EQ(decode_pixel(file), kP3ColorInSrgb);
  EXPECT_EQ(decode_pixel(insert_png_chunk(file, "cICP", {2, 2, 0, 1})), kP3ColorInSrgb);  // Unspecified.
  EXPECT_EQ(decode_pixel(insert_png_chunk(file, "cICP", {1, 13, 0, 1})), kP3Color);
}

TEST(ReadColor, InvalidProfileIsRejectedUnlessStoredValuesAreRequested) {
  const Bytes png = encode_pixel_png(kP3Color);
  Bytes truncated_profile = make_rgb_profile(kP3Primaries);
  truncated_profile.resize(400);
  const std::pair<Bytes, std::string> cases[] = {
      {insert_png_chunk(png, "cICP", {9, 16, 0, 1}), "HDR"},
      {insert_png_chunk(png, "cICP", {9, 18, 0, 1}), "HDR"},
      {insert_png_chunk(png, "cICP", {1, 13, 0, 0}), "full range 0"},
      {insert_png_chunk(png, "cICP", {99, 13, 0, 1}), "primaries 99"},
      {insert_png_chunk(png, "gAMA", {1}), "gAMA has 1 bytes instead of 4"},
      {insert_png_chunk(png, "cHRM", encode_big_endian({1, 0, 1, 1, 1, 1, 1, 1})), "chromaticities"},
      {insert_png_chunk(png, "iCCP", {'p', 0, 0, 1, 2}), "iCCP is malformed"},
      {insert_iccp_chunk(png, Bytes(200, 7)), "ICC header"},
      {insert_iccp_chunk(png, truncated_profile), "ICC tag"},
      {insert_iccp_chunk(png, make_lookup_profile(cmsSigCmykData)), "is for \"CMYK\", but the image is RGB"}};
  for (const auto& [file, expected_message] : cases) {
    EXPECT_THAT(get_decode_error(file),
                testing::AllOf(HasSubstr("image: corrupt or unsupported colour profile"), HasSubstr(expected_message)));
    EXPECT_EQ(decode_pixel(file, ColorValues::stored), kP3Color);
  }
}

// Red 153, like cyan 102, is L* 60, or Y = (76 / 116)^3, which is sRGB level 145.
TEST(ReadColor, LookupProfileConvertsAndPreservesAlpha) {
  const Bytes file = insert_iccp_chunk(encode_pixel_png({153, 7, 200, 9}), make_lookup_profile(cmsSigRgbData));
  EXPECT_THAT(decode_pixel(file), IsNearColor(Rgba{145, 145, 145, 9}, 1));
}

TEST(ReadColor, CmykAndYcckJpegsUseTheirProfileIfPresent) {
  const Bytes inverted_cmyk{255 - 102, 255, 100, 204};
  for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
    const Bytes file = encode_pixel_jpeg(inverted_cmyk, space, make_lookup_profile(cmsSigCmykData));
    EXPECT_THAT(decode_pixel(file), IsNearColor(Rgba{145, 145, 145, 255}, 2));
    EXPECT_EQ(decode_pixel(file, ColorValues::stored), decode_pixel(file));
    EXPECT_THAT(decode_pixel(encode_pixel_jpeg(inverted_cmyk, space, {})), IsNearColor(Rgba{122, 204, 80, 255}, 1));
  }
}

TEST(ReadColor, JpegProfileIsAssembledFromAllSegments) {
  EXPECT_EQ(decode_pixel(encode_pixel_jpeg({55}, JCS_GRAYSCALE, make_linear_grey_profile())),
            (Rgba{128, 128, 128, 255}));
  Bytes profile = make_rgb_profile(kP3Primaries);
  profile.resize(150'000);
  Bytes file = encode_pixel_jpeg({200, 60, 50}, JCS_RGB, profile);
  EXPECT_EQ(decode_pixel(file), kP3ColorInSrgb);
  file[view_as_text(file).rfind("ICC_PROFILE")] = 'X';
  EXPECT_THAT(get_decode_error(file), HasSubstr("APP2 segment is missing"));
}

TEST(ReadColor, BmpUsesItsEmbeddedProfileOrCalibration) {
  Bytes file(14 + 124);
  const auto set_fields = [&](std::size_t offset, std::initializer_list<std::size_t> values) {
    for (const std::size_t value : values) {
      for (int i = 0; i < 4; ++i) file[offset++] = static_cast<std::uint8_t>(value >> 8 * i);
    }
  };
  set_fields(0, {'B' | 'M' << 8});
  set_fields(10, {file.size(), 124, 1, 1, 1 | 24 << 16});  // Pixel offset, header size, size, planes and depth.
  file.insert(file.end(), {50, 60, 200, 0});
  EXPECT_EQ(decode_pixel(file), kP3Color);

  set_fields(74, {640, 330, 30, 300, 600, 100, 150, 60, 790, 1 << 16, 1 << 16, 1 << 16});  // Linear sRGB.
  EXPECT_EQ(decode_pixel(file), (Rgba{229, 133, 122, 255}));

  const Bytes profile = make_rgb_profile(kP3Primaries);
  set_fields(70, {0x4d424544});
  set_fields(126, {file.size() - 14, profile.size()});
  EXPECT_THAT(get_decode_error(file), HasSubstr("truncated BMP"));
  file.append_range(profile);
  EXPECT_EQ(decode_pixel(file), kP3ColorInSrgb);
}

TEST(ReadColor, PsdUsesItsProfileResource) {
  const Bytes profile = make_rgb_profile(kP3Primaries);
  const auto size = static_cast<std::uint32_t>(profile.size());
  Bytes file{'8', 'B', 'P', 'S', 0, 1, 0, 0, 0, 0, 0, 0, 0, 3};
  file.append_range(encode_big_endian({1, 1, 8 << 16 | 3, 0, 12 + size, 0x3842494d, 1039 << 16, size}));
  file.append_range(profile);
  file.insert(file.end(), {0, 0, 0, 0, 0, 0, 200, 60, 50});
  EXPECT_EQ(decode_pixel(file), kP3ColorInSrgb);
}

}  // namespace
}  // namespace kadr::image

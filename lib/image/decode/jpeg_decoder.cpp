#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <format>
// Order matters: jpeglib.h requires <cstdio>, and jerror.h numbers its codes by the version that jpeglib.h defines.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/c_handle.h"
#include "core/limits.h"
#include "image/decode/decoders.h"
#include "image/decode/orientation.h"
#include "image/decode/srgb_converter.h"

namespace kadr::image {
namespace {

/// A libjpeg decompressor that reports errors as exceptions.
class JpegDecompressor : public jpeg_decompress_struct {
 public:
  explicit JpegDecompressor(const std::filesystem::path& file) : jpeg_decompress_struct{}, file_(file) {
    err = jpeg_std_error(&error_manager_);
    error_manager_.error_exit = throw_decode_error;
    error_manager_.emit_message = handle_message;
    client_data = this;
    jpeg_create_decompress(this);
    progress = &progress_manager_;
  }
  JpegDecompressor(const JpegDecompressor&) = delete;
  JpegDecompressor& operator=(const JpegDecompressor&) = delete;
  ~JpegDecompressor() { jpeg_destroy_decompress(this); }

  PixelSize read_header(ByteSpan content) {
    jpeg_mem_src(this, content.data(), content.size());
    jpeg_read_header(this, TRUE);
    return {static_cast<int>(image_width), static_cast<int>(image_height)};
  }

 private:
  static const JpegDecompressor& from_context(j_common_ptr context) {
    return *static_cast<JpegDecompressor*>(context->client_data);
  }

  [[noreturn]] static void throw_decode_error(j_common_ptr context) {
    const std::filesystem::path& file = from_context(context).file_;
    const int code = context->err->msg_code;
    if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (code == JWRN_JPEG_EOF) throw make_truncation_error(file, ImageFormat::jpeg);
    if (code == JWRN_BOGUS_ICC) throw make_profile_error(file, "an APP2 segment is missing, duplicated or empty");
    char message[JMSG_LENGTH_MAX];
    context->err->format_message(context, message);
    throw make_decode_error(file, ImageFormat::jpeg, message);
  }

  /// After most warnings, libjpeg would substitute pixels. The ignored ones are common in camera files and harmless.
  static void handle_message(j_common_ptr context, int level) {
    const int code = context->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL) return;
    if (code != JWRN_EXTRANEOUS_DATA || !from_context(context).has_skipped_only_padding()) throw_decode_error(context);
  }

  /// Nonzero bytes after a scan indicate that the entropy decoder lost synchronization.
  bool has_skipped_only_padding() const {
    const std::uint8_t* const end = src->next_input_byte;
    return input_scan_number == 0 ||
           std::all_of(end - error_manager_.msg_parm.i[0], end, [](std::uint8_t byte) { return byte == 0; });
  }

  /// A scan of a few bytes can cost a pass over the whole image.
  static void check_scan_count(j_common_ptr context) {
    if (from_context(context).input_scan_number <= limits::kMaxJpegScanCount) return;
    throw make_decode_error(from_context(context).file_, ImageFormat::jpeg,
                            std::format("the scan count exceeds the limit of {}", limits::kMaxJpegScanCount));
  }

  const std::filesystem::path& file_;
  jpeg_error_mgr error_manager_{};
  jpeg_progress_mgr progress_manager_{.progress_monitor = check_scan_count};
};

Orientation find_exif_orientation(jpeg_saved_marker_ptr segment) {
  for (; segment != nullptr; segment = segment->next) {
    const ByteSpan data(segment->data, segment->data_length);
    if (view_as_text(data).starts_with("Exif")) return parse_exif_orientation(data);
  }
  return {};
}

/// JPEG files store CMYK inverted, following Photoshop.
Rgba convert_inverted_cmyk(Rgba pixel) {
  const auto [cyan, magenta, yellow, black] = pixel;
  return {multiply_unorm8(cyan, black), multiply_unorm8(magenta, black), multiply_unorm8(yellow, black), 255};
}

}  // namespace

std::optional<PixelSize> read_jpeg_size(ByteSpan content) {
  try {
    return JpegDecompressor(std::filesystem::path()).read_header(content);
  } catch (const Error&) {
    return std::nullopt;  // `decode_jpeg` reports the error.
  }
}

ColorProfile read_jpeg_profile(ByteSpan content, const std::filesystem::path& file) {
  JpegDecompressor decompressor(file);
  jpeg_save_markers(&decompressor, JPEG_APP0 + 2, 0xffff);
  decompressor.read_header(content);
  ColorProfile profile;
  if (decompressor.out_color_space == JCS_GRAYSCALE) profile.model = ColorModel::grey;
  if (decompressor.out_color_space == JCS_CMYK) profile.model = ColorModel::cmyk;
  JOCTET* data = nullptr;
  unsigned size = 0;
  jpeg_read_icc_profile(&decompressor, &data, &size);
  const CHandle<JOCTET, std::free> owner(data);
  profile.space.icc_profile.assign(data, data + size);
  return profile;
}

RgbaImage decode_jpeg(ByteSpan content, const std::filesystem::path& file) {
  JpegDecompressor decompressor(file);
  jpeg_save_markers(&decompressor, JPEG_APP0 + 1, 0xffff);
  const PixelSize size = decompressor.read_header(content);
  const Orientation orientation = find_exif_orientation(decompressor.marker_list);
  const bool is_cmyk = decompressor.out_color_space == JCS_CMYK;
  if (!is_cmyk) decompressor.out_color_space = JCS_EXT_RGBA;
  decompressor.dct_method = JDCT_ISLOW;  // The only method whose results are CPU-independent.
  jpeg_start_decompress(&decompressor);

  // Pages are touched only as rows are decoded, so a false size in the header costs no physical memory.
  std::vector<Rgba> pixels;
  reserve_pixels(pixels, size.get_area());
  while (decompressor.output_scanline < decompressor.output_height) {
    JSAMPROW row = &pixels.insert(pixels.end(), size.width, Rgba{})->r;
    jpeg_read_scanlines(&decompressor, &row, 1);
  }
  jpeg_finish_decompress(&decompressor);
  RgbaImage image = apply_orientation(RgbaImage::from_pixels(size, std::move(pixels)), orientation);
  if (!is_cmyk) return image;
  if (const ColorProfile profile = read_jpeg_profile(content, file); profile.space.icc_profile.empty()) {
    std::ranges::transform(image.get_pixels(), image.get_pixels().begin(), convert_inverted_cmyk);
  } else {
    apply_color_profile(image, profile, file);
  }
  return image;
}

}  // namespace kadr::image

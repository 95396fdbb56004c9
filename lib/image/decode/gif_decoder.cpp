#include <gif_lib.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/c_handle.h"
#include "image/decode/decoders.h"

namespace kadr::image {
namespace {

void close_gif(GifFileType* gif) { DGifCloseFile(gif, nullptr); }

Rgba get_gif_color(const ColorMapObject& palette, int index) {
  const auto [red, green, blue] = palette.Colors[index];
  return {red, green, blue, 255};
}

/// Reads record by record, since DGifSlurp would decode every frame of an animation before it is rejected.
class GifReader {
 public:
  GifReader(ByteSpan content, const std::filesystem::path& file) : input_(content), file_(file) {
    int error = 0;
    gif_.reset(DGifOpen(this, read_input, &error));
    if (!gif_) throw_gif_error(error);
  }

  RgbaImage decode_still_image() {
    std::optional<RgbaImage> image;
    for (GifRecordType record_type = UNDEFINED_RECORD_TYPE; record_type != TERMINATE_RECORD_TYPE;) {
      check_status(DGifGetRecordType(gif_.get(), &record_type));
      if (record_type == EXTENSION_RECORD_TYPE) read_extension();
      if (record_type != IMAGE_DESC_RECORD_TYPE) continue;
      if (image) throw make_animation_error(file_, ImageFormat::gif);
      image = decode_frame();
    }
    if (!image) throw_gif_error(D_GIF_ERR_NO_IMAG_DSCR);
    return std::move(*image);
  }

 private:
  static int read_input(GifFileType* gif, GifByteType* output, int size) {
    auto& reader = *static_cast<GifReader*>(gif->UserData);
    reader.is_truncated_ |= std::ssize(reader.input_) < size;
    if (reader.is_truncated_) return 0;
    std::ranges::copy(std::exchange(reader.input_, reader.input_.subspan(size)).first(size), output);
    return size;
  }

  [[noreturn]] void throw_gif_error(int error) const {
    if (is_truncated_) throw make_truncation_error(file_, ImageFormat::gif);
    const char* const message = GifErrorString(error);
    throw make_decode_error(file_, ImageFormat::gif, message != nullptr ? message : "a record is malformed");
  }

  void check_status(int status) const {
    if (status != GIF_OK) throw_gif_error(gif_->Error);
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;  // Its first byte is its length.
    check_status(DGifGetExtension(gif_.get(), &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) DGifExtensionToGCB(block[0], block + 1, &control_);
    while (block != nullptr) check_status(DGifGetExtensionNext(gif_.get(), &block));
  }

  /// The colour of the logical screen outside the frame.
  Rgba get_background() const {
    const int index = gif_->SBackGroundColor;
    const bool is_opaque = control_.TransparentColor == NO_TRANSPARENT_COLOR && index > 0 &&
                           gif_->SColorMap != nullptr && index < gif_->SColorMap->ColorCount;
    return is_opaque ? get_gif_color(*gif_->SColorMap, index) : Rgba{};
  }

  RgbaImage decode_frame() {
    check_status(DGifGetImageDesc(gif_.get()));
    const GifImageDesc& frame = gif_->Image;
    const ColorMapObject* const palette = frame.ColorMap != nullptr ? frame.ColorMap : gif_->SColorMap;
    if (palette == nullptr) throw_gif_error(D_GIF_ERR_NO_COLOR_MAP);
    if (frame.Width == 0 || frame.Height == 0 || frame.Left + frame.Width > gif_->SWidth ||
        frame.Top + frame.Height > gif_->SHeight) {
      throw make_decode_error(file_, ImageFormat::gif, "the frame is empty or extends past the logical screen");
    }
    RgbaImage image({gif_->SWidth, gif_->SHeight}, get_background());
    Bytes indices(frame.Width);
    const auto decode_rows = [&](int first_row, int step) {
      for (int y = first_row; y < frame.Height; y += step) {
        check_status(DGifGetLine(gif_.get(), indices.data(), frame.Width));
        std::ranges::transform(indices, &image.get_pixel(frame.Left, frame.Top + y), [&](int index) {
          if (index == control_.TransparentColor) return Rgba{};
          if (index >= palette->ColorCount)
            throw make_palette_index_error(file_, ImageFormat::gif, index, palette->ColorCount);
          return get_gif_color(*palette, index);
        });
      }
    };
    decode_rows(0, frame.Interlace ? 8 : 1);
    for (int step = 8; frame.Interlace && step > 1; step /= 2) decode_rows(step / 2, step);
    return image;
  }

  ByteSpan input_;
  const std::filesystem::path& file_;
  bool is_truncated_ = false;
  GraphicsControlBlock control_{.TransparentColor = NO_TRANSPARENT_COLOR};
  CHandle<GifFileType, close_gif> gif_;
};

}  // namespace

RgbaImage decode_gif(ByteSpan content, const std::filesystem::path& file) {
  return GifReader(content, file).decode_still_image();
}

}  // namespace kadr::image

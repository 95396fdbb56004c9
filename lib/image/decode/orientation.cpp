#include "image/decode/orientation.h"

#include <libexif/exif-data.h>

#include <array>
#include <new>
#include <string>

#include "core/c_handle.h"
#include "image/decode/png_file.h"

namespace kadr::image {

Orientation parse_exif_orientation(ByteSpan segment) {
  constexpr std::array<Orientation, 9> kOrientationsByTag{{
      {},
      {},
      {.flip_horizontally = true},
      {.flip_vertically = true, .flip_horizontally = true},
      {.flip_vertically = true},
      {.flip_vertically = true, .rotate_clockwise = true},
      {.rotate_clockwise = true},
      {.flip_horizontally = true, .rotate_clockwise = true},
      {.flip_vertically = true, .flip_horizontally = true, .rotate_clockwise = true},
  }};
  const CHandle<ExifData, exif_data_unref> exif(exif_data_new_from_data(segment.data(), segment.size()));
  if (!exif) throw std::bad_alloc();
  const ExifEntry* const entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
  const std::size_t value = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return value < kOrientationsByTag.size() ? kOrientationsByTag[value] : Orientation{};
}

Orientation read_png_orientation(ByteSpan content) {
  const auto chunk = find_png_chunk(content, "eXIf", "IEND");
  if (!chunk) return {};
  // libexif requires the prefix of a JPEG segment, which only some encoders copy into the chunk.
  if (view_as_text(*chunk).starts_with("Exif")) return parse_exif_orientation(*chunk);
  return parse_exif_orientation(view_as_bytes(std::string("Exif\0\0", 6).append(view_as_text(*chunk))));
}

}  // namespace kadr::image

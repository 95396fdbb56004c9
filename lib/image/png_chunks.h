#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/bytes.h"
#include "core/fingerprint.h"
#include "core/geometry.h"

namespace kadr::image {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

/// PNG filter types. The value is the first byte of a filtered row.
enum class RowFilter : std::uint8_t { none, sub, up, average, paeth };

/// The header of a PNG that kadr encodes. The bit depth is always 8.
struct PngHeader {
  PixelSize size;
  bool is_opaque = false;  ///< Selects RGB instead of RGBA.
  /// Identifies the file as a kadr output for overwrite protection, and its inputs for `--resume`.
  std::optional<Fingerprint> fingerprint;

  int get_channel_count() const { return is_opaque ? 3 : 4; }
};

/// The size of a chunk's length and type fields.
inline constexpr std::size_t kPngChunkDataOffset = 8;

/// Writes the length, type and CRC of `chunk`, whose data is already at `kPngChunkDataOffset`. Returns its end.
std::uint8_t* finalize_png_chunk(std::uint8_t* chunk, std::string_view type, std::size_t data_size);

/// Appends a chunk's length, type, data and CRC.
void append_png_chunk(Bytes& file, std::string_view type, ByteSpan data);

/// Appends the chunk that `read_png_fingerprint` reads. It must directly follow IHDR.
void append_png_fingerprint(Bytes& file, const Fingerprint& fingerprint);

/// Encodes the signature, IHDR and the fingerprint chunk, if any.
Bytes encode_png_header(const PngHeader& header);

/// Returns the data of the first IDAT chunk. `file` is trusted encoder output and is not validated.
ByteSpan find_first_image_data(ByteSpan file);

/// Reads only the start of `file`. Returns nullopt if it is unreadable or has no fingerprint chunk.
std::optional<Fingerprint> read_png_fingerprint(const std::filesystem::path& file);

/// The command that owns a PNG. The values are stored in files.
enum class PngKind : std::uint8_t {
  unknown,  ///< An APNG, a report image, or any PNG of kadr 0.2.0.
  frame,    ///< Of a sequence, or a still image, which has the same bytes.
  golden,
  sheet,
  preview,
};

/// The data of a fingerprint chunk.
struct PngMetadata {
  Fingerprint fingerprint;
  PngKind kind = PngKind::unknown;
  int frame = 0;          ///< Only for `PngKind::frame`, like `is_baked`.
  bool is_baked = false;  ///< Whether the frame is of a directly rendered rig.

  friend bool operator==(const PngMetadata&, const PngMetadata&) = default;
};

std::optional<PngMetadata> read_png_metadata(const std::filesystem::path& file);

/// A PNG file as `header` followed by `body`, so that equal frames share one encoded `body` without a copy.
struct SplitPng {
  Bytes header;
  ByteSpan body;
};

// Both extend the fingerprint chunk of `png`, which is trusted encoder output and must have that chunk.
SplitPng add_png_metadata(ByteSpan png, PngKind kind, int frame, bool is_baked);
Bytes add_png_kind(ByteSpan png, PngKind kind);

}  // namespace kadr::image

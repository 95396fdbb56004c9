#include "image/png_chunks.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <limits>
#include <utility>

#include "image/decode/png_file.h"

namespace kadr::image {
namespace {

/// Ancillary, private and unsafe to copy, so an editor that changes the pixels removes it.
constexpr std::string_view kFingerprintChunkType = "kaDR";
constexpr std::size_t kFingerprintChunkOffset = 33;  ///< After the signature and IHDR.
constexpr std::size_t kFingerprintOffset = kFingerprintChunkOffset + kPngChunkDataOffset;
constexpr std::size_t kFrameNumberOffset = kFingerprintOffset + sizeof(Fingerprint::bytes);
constexpr std::size_t kKindOffset = kFrameNumberOffset + 4;
constexpr std::size_t kIsBakedOffset = kKindOffset + 1;
constexpr std::size_t kMetadataSize = kIsBakedOffset + 1 - kFingerprintOffset;
constexpr std::size_t kCrcSize = 4;

}  // namespace

std::uint8_t* finalize_png_chunk(std::uint8_t* chunk, std::string_view type, std::size_t data_size) {
  assert(type.size() == 4);
  store_big_endian_32(data_size, chunk);
  std::ranges::copy(type, chunk + 4);
  std::uint8_t* const crc = chunk + kPngChunkDataOffset + data_size;
  store_big_endian_32(libdeflate_crc32(0, chunk + 4, type.size() + data_size), crc);
  return crc + kCrcSize;
}

void append_png_chunk(Bytes& file, std::string_view type, ByteSpan data) {
  const std::size_t start = file.size();
  file.resize(start + kPngChunkDataOffset + data.size() + kCrcSize);
  std::ranges::copy(data, &file[start + kPngChunkDataOffset]);
  finalize_png_chunk(&file[start], type, data.size());
}

void append_png_fingerprint(Bytes& file, const Fingerprint& fingerprint) {
  append_png_chunk(file, kFingerprintChunkType, fingerprint.bytes);
}

Bytes encode_png_header(const PngHeader& header) {
  std::array<std::uint8_t, 13> fields{};
  store_big_endian_32(header.size.width, fields.data());
  store_big_endian_32(header.size.height, &fields[4]);
  fields[8] = 8;
  fields[9] = header.is_opaque ? 2 : 6;

  Bytes file(std::from_range, kPngSignature);
  append_png_chunk(file, "IHDR", fields);
  if (header.fingerprint) append_png_fingerprint(file, *header.fingerprint);
  return file;
}

ByteSpan find_first_image_data(ByteSpan file) { return find_png_chunk(file, "IDAT", "IEND").value(); }

std::optional<Fingerprint> read_png_fingerprint(const std::filesystem::path& file) {
  return read_png_metadata(file).transform([](const PngMetadata& chunk) { return chunk.fingerprint; });
}

std::optional<PngMetadata> read_png_metadata(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);  // A pipe must not block.
  if (descriptor < 0) return std::nullopt;
  std::array<std::uint8_t, kFingerprintOffset + kMetadataSize> start{};
  const ssize_t size = ::pread(descriptor, start.data(), start.size(), 0);
  ::close(descriptor);
  const std::string_view text = view_as_text(start);
  if (size != std::ssize(start) || !text.starts_with(kPngSignature) ||
      !text.substr(kFingerprintChunkOffset + 4).starts_with(kFingerprintChunkType)) {
    return std::nullopt;
  }
  PngMetadata result;
  std::copy(&start[kFingerprintOffset], &start[kFrameNumberOffset], result.fingerprint.bytes.begin());
  const std::uint32_t frame = load_big_endian_32(&start[kFrameNumberOffset]);
  if (load_big_endian_32(&start[kFingerprintChunkOffset]) == kMetadataSize && frame < std::numeric_limits<int>::max())
    result = {result.fingerprint, PngKind{start[kKindOffset]}, static_cast<int>(frame), start[kIsBakedOffset] != 0};
  return result;
}

SplitPng add_png_metadata(ByteSpan png, PngKind kind, int frame, bool is_baked) {
  assert(view_as_text(png).substr(kFingerprintChunkOffset + 4).starts_with(kFingerprintChunkType));
  Bytes header(kFingerprintOffset + kMetadataSize + kCrcSize);
  std::copy_n(png.begin(), kFrameNumberOffset, header.begin());
  store_big_endian_32(frame, &header[kFrameNumberOffset]);
  header[kKindOffset] = std::to_underlying(kind);
  header[kIsBakedOffset] = is_baked ? 1 : 0;
  finalize_png_chunk(&header[kFingerprintChunkOffset], kFingerprintChunkType, kMetadataSize);
  return {std::move(header), png.subspan(kFrameNumberOffset + kCrcSize)};
}

Bytes add_png_kind(ByteSpan png, PngKind kind) {
  SplitPng result = add_png_metadata(png, kind, 0, false);
  result.header.append_range(result.body);
  return std::move(result.header);
}

}  // namespace kadr::image

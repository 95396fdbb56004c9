#include "speech/decoding/file_range.h"

#include <algorithm>
#include <cassert>
#include <ranges>

#include "core/error.h"
#include "io/files.h"

namespace kadr::speech {

FileRange::FileRange(std::filesystem::path file) : path_(std::move(file)) {
  io::require_file(path_);
  stream_ = std::make_shared<std::ifstream>(path_, std::ios::binary);
  if (!*stream_) throw make_system_error(path_, "read");
  size_ = static_cast<std::int64_t>(file_size(path_));
}

FileRange FileRange::get_subrange(std::int64_t begin, std::int64_t end) const {
  begin = std::clamp<std::int64_t>(begin, 0, size_);
  FileRange subrange = *this;
  subrange.begin_ += begin;
  subrange.size_ = std::clamp(end, begin, size_) - begin;
  return subrange;
}

std::string FileRange::read_bytes(std::int64_t offset, std::int64_t count) const {
  if (offset < 0 || offset >= size_) return {};
  std::string bytes(std::min(count, size_ - offset), '\0');
  stream_->clear();
  stream_->seekg(begin_ + offset).read(bytes.data(), std::ssize(bytes));
  bytes.resize(stream_->gcount());
  return bytes;
}

std::int64_t FileRange::find_bytes(std::string_view pattern, std::int64_t offset) const {
  constexpr std::int64_t kSearchBlockSize = 1 << 14;
  for (; offset < size_; offset += kSearchBlockSize) {
    const std::size_t index = read_bytes(offset, kSearchBlockSize + std::ssize(pattern)).find(pattern);
    if (index != std::string::npos) return offset + static_cast<std::int64_t>(index);
  }
  return size_;
}

std::int64_t parse_little_endian(std::string_view bytes) {
  assert(bytes.size() <= 4);
  std::int64_t value = 0;
  for (const char byte : std::views::reverse(bytes)) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

}  // namespace kadr::speech

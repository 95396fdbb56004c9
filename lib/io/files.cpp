#include "io/files.h"

#include <cstdio>
#include <format>
#include <fstream>

#include "core/c_handle.h"
#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/path_matching.h"

namespace kadr::io {

void require_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::file_status file_status = status(file, error);
  if (is_regular_file(file_status)) return;
  if (exists(file_status)) {
    throw Error({.file = file,
                 .message = is_directory(file_status) ? "this is a directory, not a file" : "not a regular file"});
  }
  if (const auto similar_path = find_case_insensitive_path(file); similar_path && *similar_path != file) {
    const bool is_same_case = normalize_nfc(similar_path->native()) == normalize_nfc(file.native());
    throw Error({.file = file,
                 .message = std::format("no such file, but {} differs only in {}", quote_text(similar_path->native()),
                                        is_same_case ? "Unicode normalization (NFC, NFD)" : "case"),
                 .fix = "use the file name exactly as it is on disk"});
  }
  throw Error({.file = file, .message = "cannot read: " + error.message(), .fix = "check the path"});
}

Bytes read_file(const std::filesystem::path& file, std::size_t max_size) {
  require_file(file);
  const std::uintmax_t size = file_size(file);
  if (size > max_size) {
    throw Error(
        {.file = file,
         .message = std::format("the file size of {} bytes exceeds the limit of {} MiB", size, max_size >> 20)});
  }
  const CHandle<std::FILE, std::fclose> stream(std::fopen(file.c_str(), "rbe"));
  if (!stream) throw make_system_error(file, "read");
  Bytes bytes(size);
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, size, stream.get()));
  if (std::ferror(stream.get()) != 0) throw make_system_error(file, "read");
  return bytes;
}

Bytes read_file_suffix(const std::filesystem::path& file, std::size_t byte_count) {
  Bytes suffix(byte_count);
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(-std::ssize(suffix), std::ios::end).read(reinterpret_cast<char*>(suffix.data()), std::ssize(suffix));
  return stream ? suffix : Bytes{};
}

std::filesystem::path resolve_path(const std::filesystem::path& referencing_file, std::string_view path_text) {
  return match_normalization(referencing_file.parent_path() / replace_all(std::string(path_text), "\\", "/"));
}

std::string get_lowercase_extension(const std::filesystem::path& file) {
  return convert_to_lowercase(file.extension().string());
}

std::string read_text_file(const std::filesystem::path& file) {
  const Bytes bytes = read_file(file, limits::kMaxTextFileBytes);
  std::string_view text = view_as_text(bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.substr(0, 2).find('\0') < 2) {
    throw Error({.file = file, .message = "the file is UTF-16 or binary", .fix = "save it as UTF-8"});
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return std::string(text);
}

}  // namespace kadr::io

#include "io/atomic_file_writer.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <format>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include "core/error.h"

namespace kadr::io {
namespace {

constexpr std::string_view kTemporaryInfix = ".kadr-";
constexpr std::size_t kSuffixDigitCount = 8;

/// Random, since hosts that share a directory may have equal process IDs.
const std::string& get_temporary_suffix() {
  static const std::string suffix =
      std::format("{}{:0{}x}", kTemporaryInfix, std::random_device{}(), kSuffixDigitCount);
  return suffix;
}

/// Removes other processes' temporary files for `file`. Each directory is scanned only once per process.
void remove_stale_temporaries(const std::filesystem::path& file) {
  static std::mutex mutex;
  static std::set<std::string> scanned_directories;
  static std::multimap<std::string, std::filesystem::path> stale_files;

  const std::filesystem::path directory = file.parent_path();
  const std::scoped_lock lock(mutex);
  if (scanned_directories.insert(directory).second) {
    std::error_code ignored_error;
    for (const auto& entry : std::filesystem::directory_iterator(directory / ".", ignored_error)) {
      const auto final_path = AtomicFileWriter::parse_final_path(entry);
      if (!final_path || entry.path().native().ends_with(get_temporary_suffix())) continue;
      stale_files.emplace(final_path->lexically_normal(), entry);
    }
  }
  if (stale_files.empty()) return;
  while (const auto stale_file = stale_files.extract(file.lexically_normal())) ::unlink(stale_file.mapped().c_str());
}

/// Renaming onto a device or a pipe would replace it.
void reject_special_file(const std::filesystem::path& file) {
  std::error_code ignored_error;
  const std::filesystem::file_status file_status = status(file, ignored_error);
  if (!exists(file_status) || is_regular_file(file_status)) return;
  throw Error(
      {.file = file,
       .message = is_directory(file_status) ? "cannot write: this is a directory" : "cannot write: not a regular file",
       .fix = "choose another output path"});
}

/// On failure, returns false and sets `errno`. A file system without `fsync` is not an error.
bool sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  errno = error;
  return error == 0 || error == EINVAL || error == EROFS;
}

}  // namespace

AtomicFileWriter::AtomicFileWriter(std::filesystem::path file)
    : final_path_(std::move(file)),
      temporary_path_(final_path_.parent_path() / ("." + final_path_.filename().string() + get_temporary_suffix())) {
  reject_special_file(final_path_);
  remove_stale_temporaries(final_path_);
  descriptor_ = ::open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw make_system_error(final_path_, "write");
}

AtomicFileWriter::AtomicFileWriter(AtomicFileWriter&& other) noexcept
    : interrupt_guard_(std::move(other.interrupt_guard_)),
      final_path_(std::move(other.final_path_)),
      temporary_path_(std::exchange(other.temporary_path_, {})),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

AtomicFileWriter::~AtomicFileWriter() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_path_.empty()) ::unlink(temporary_path_.c_str());
}

void AtomicFileWriter::write_bytes(ByteSpan bytes) {
  throw_if_interrupted();
  if (!write_all_bytes(descriptor_, bytes)) throw make_system_error(final_path_, "write");
}

void AtomicFileWriter::write_bytes(ByteSpan header, ByteSpan body) {
  const std::array<iovec, 2> buffers{{{const_cast<std::uint8_t*>(header.data()), header.size()},
                                      {const_cast<std::uint8_t*>(body.data()), body.size()}}};
  // After a short or failed call, `write_bytes` continues or reports the error.
  const std::size_t written_size = std::max<ssize_t>(::writev(descriptor_, buffers.data(), buffers.size()), 0);
  const std::size_t written_header_size = std::min(written_size, header.size());
  write_bytes(header.subspan(written_header_size));
  write_bytes(body.subspan(written_size - written_header_size));
}

void AtomicFileWriter::close_descriptor() {
  if (descriptor_ < 0) return;
  if (::close(std::exchange(descriptor_, -1)) != 0) throw make_system_error(final_path_, "write");
}

bool AtomicFileWriter::try_commit(ReplaceMode replace_mode) {
  close_descriptor();
  // After an exchange the temporary path has the old file, which the destructor removes.
  if (replace_mode == ReplaceMode::exchange &&
      ::renameat2(AT_FDCWD, temporary_path_.c_str(), AT_FDCWD, final_path_.c_str(), RENAME_EXCHANGE) == 0) {
    return true;
  }
  if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0) {
    if (errno == ENOENT) return false;
    throw make_system_error(final_path_, "write");
  }
  temporary_path_.clear();
  return true;
}

void AtomicFileWriter::commit_file() {
  if (try_commit()) return;
  throw Error({.file = final_path_,
               .message = "cannot write: the temporary file was removed before the commit",
               .fix = "do not write this file from concurrent kadr processes"});
}

std::optional<std::filesystem::path> AtomicFileWriter::parse_final_path(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  const std::size_t infix_offset = name.rfind(kTemporaryInfix);
  if (!name.starts_with('.') || infix_offset == std::string::npos || infix_offset < 2) return std::nullopt;
  if (name.size() != infix_offset + kTemporaryInfix.size() + kSuffixDigitCount) return std::nullopt;
  if (name.find_last_not_of("0123456789abcdef") != infix_offset + kTemporaryInfix.size() - 1) return std::nullopt;
  return file.parent_path() / name.substr(1, infix_offset - 1);
}

void commit_durably(std::span<AtomicFileWriter> files) {
  std::set<std::filesystem::path> directories;
  for (AtomicFileWriter& file : files) {
    throw_if_interrupted();
    file.close_descriptor();
    if (!sync_to_disk(file.get_temporary_path())) throw make_system_error(file.get_final_path(), "sync");
    // Ancestors too, since any of them may be new.
    std::filesystem::path directory = absolute(file.get_final_path()).parent_path();
    while (directories.insert(directory).second) directory = directory.parent_path();
  }
  for (AtomicFileWriter& file : files) file.commit_file();
  for (const std::filesystem::path& directory : directories) {
    if (!sync_to_disk(directory) && errno != EACCES) throw make_system_error(directory, "sync");
  }
}

void ensure_directory(const std::filesystem::path& directory) {
  std::error_code error;
  if (!directory.empty()) create_directories(directory, error);
  if (error) throw Error({.file = directory, .message = "cannot create the directory: " + error.message()});
}

void write_file(const std::filesystem::path& file, ByteSpan bytes) { write_file(file, {}, bytes, ReplaceMode::rename); }

void write_file(const std::filesystem::path& file, ByteSpan header, ByteSpan body, ReplaceMode replace_mode) {
  for (bool is_committed = false; !is_committed;) {
    AtomicFileWriter writer(file);
    writer.write_bytes(header, body);
    is_committed = writer.try_commit(replace_mode);
  }
}

bool write_all_bytes(int descriptor, ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t written_size = ::write(descriptor, bytes.data(), bytes.size());
    if (written_size < 0 && errno != EINTR) return false;
    if (written_size > 0) bytes = bytes.subspan(written_size);
  }
  return true;
}

}  // namespace kadr::io

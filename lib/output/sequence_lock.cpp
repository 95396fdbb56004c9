#include "output/sequence_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <utility>

#include "core/error.h"

namespace kadr::output {
namespace {

constexpr std::string_view kLockFileSuffix = ".kadr-lock";
/// Byte 0 is locked exclusively while a process acquires or releases, which makes both steps atomic.
constexpr off_t kMutexOffset = 0;
constexpr off_t kFirstHolderOffset = 1;
constexpr off_t kToEndOfFile = 0;

bool set_byte_lock(int descriptor, short type, off_t offset) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return ::fcntl(descriptor, F_OFD_SETLKW, &range) == 0;
}

bool has_other_holder(int descriptor, off_t offset, off_t length) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = length};
  return ::fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool is_still_linked(int descriptor, const std::filesystem::path& file) {
  struct stat descriptor_status{};
  struct stat path_status{};
  return ::fstat(descriptor, &descriptor_status) == 0 && descriptor_status.st_nlink > 0 &&
         ::lstat(file.c_str(), &path_status) == 0 && descriptor_status.st_ino == path_status.st_ino;
}

}  // namespace

SequenceLock::SequenceLock(const std::filesystem::path& directory, const FrameNamePattern& pattern,
                           const Fingerprint& fingerprint)
    : file_(directory / std::format(".{}{}", pattern.format_pattern(), kLockFileSuffix)) {
  if (!open_and_lock_mutex()) return;
  // Below 2^61, and above kFirstHolderOffset so that the range before it is not empty.
  const off_t offset =
      kFirstHolderOffset + 1 +
      (off_t{load_big_endian_32(fingerprint.bytes.data())} << 28 ^ off_t{load_big_endian_32(&fingerprint.bytes[4])});
  if (has_other_holder(descriptor_, kFirstHolderOffset, offset - kFirstHolderOffset) ||
      has_other_holder(descriptor_, offset + 1, kToEndOfFile)) {
    ::close(descriptor_);
    throw Error({.file = directory / pattern.format_pattern(),
                 .message = "another kadr process is writing these frames from a different scene, or with "
                            "different options",
                 .fix = "wait until it exits, or choose another output path"});
  }
  set_byte_lock(descriptor_, F_RDLCK, offset);
  set_byte_lock(descriptor_, F_UNLCK, kMutexOffset);
}

std::list<SequenceLock> SequenceLock::join_existing_locks(const std::filesystem::path& directory,
                                                          const std::string& file_name, const Fingerprint& fingerprint,
                                                          DirectoryCache& directory_cache) {
  std::list<SequenceLock> locks;
  directory_cache.visit_matches({directory, ".", kLockFileSuffix}, [&](const DirectoryCache::Entry& entry) {
    const auto pattern =
        FrameNamePattern::parse_pattern(entry.name.substr(1, entry.name.size() - 1 - kLockFileSuffix.size()));
    if (pattern && pattern->parse_frame_number(file_name)) locks.emplace_back(directory, *pattern, fingerprint);
  });
  return locks;
}

bool SequenceLock::open_and_lock_mutex() {
  // Repeats if the last holder removed the file between `open` and the lock.
  for (;; throw_if_interrupted()) {
    descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) return false;
    ::fchmod(descriptor_, 0666);  // Whatever the umask, so that other users' processes can lock it.
    if (!set_byte_lock(descriptor_, F_WRLCK, kMutexOffset) && errno != ESTALE) return false;
    if (is_still_linked(descriptor_, file_)) return true;
    ::close(std::exchange(descriptor_, -1));
  }
}

SequenceLock::~SequenceLock() {
  if (descriptor_ < 0) return;
  set_byte_lock(descriptor_, F_WRLCK, kMutexOffset);
  if (!has_other_holder(descriptor_, kFirstHolderOffset, kToEndOfFile) && is_still_linked(descriptor_, file_))
    ::unlink(file_.c_str());
  ::close(descriptor_);
}

}  // namespace kadr::output

#pragma once

#include <filesystem>
#include <list>
#include <string>

#include "core/fingerprint.h"
#include "core/interrupt.h"
#include "output/directory_cache.h"
#include "output/frame_name_pattern.h"

namespace kadr::output {

/// Lets only processes with equal output fingerprints write one file pattern at the same time.
///
/// Each holds a shared `fcntl` lock on the byte of a hidden file whose offset its fingerprint selects. Such
/// locks work over NFS and end with their process, so a file left by `kill -9` blocks nothing. The last
/// holder removes the file. In a read-only directory, or on a file system without locks, this does nothing.
class SequenceLock {
 public:
  /// Throws if a process with another `fingerprint` holds the lock. `directory` must exist.
  SequenceLock(const std::filesystem::path& directory, const FrameNamePattern& pattern, const Fingerprint& fingerprint);
  SequenceLock(const SequenceLock&) = delete;
  SequenceLock& operator=(const SequenceLock&) = delete;
  ~SequenceLock();

  /// Acquires, as the constructor does, each lock in `directory` whose file exists and whose pattern matches
  /// `file_name`.
  static std::list<SequenceLock> join_existing_locks(const std::filesystem::path& directory,
                                                     const std::string& file_name, const Fingerprint& fingerprint,
                                                     DirectoryCache& directory_cache);

 private:
  bool open_and_lock_mutex();

  InterruptDeferralGuard interrupt_guard_;
  std::filesystem::path file_;
  int descriptor_ = -1;
};

}  // namespace kadr::output

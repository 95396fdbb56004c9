#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "core/bytes.h"
#include "core/interrupt.h"

namespace kadr::io {

/// `rename` over an existing file makes ext4 start flushing the new one, so that a power failure loses neither. That
/// takes longer than rendering a frame, so reproducible outputs use `exchange`.
enum class ReplaceMode : std::uint8_t { rename, exchange };

/// Writes a temporary file in the destination's directory and renames it on commit, so that the final path never has
/// partial content. The destructor removes an uncommitted file, also after an interrupt. The constructor removes stale
/// temporary files that a killed process left for the same destination.
class AtomicFileWriter {
 public:
  explicit AtomicFileWriter(std::filesystem::path file);
  AtomicFileWriter(AtomicFileWriter&& other) noexcept;
  AtomicFileWriter& operator=(AtomicFileWriter&&) = delete;
  ~AtomicFileWriter();

  const std::filesystem::path& get_final_path() const { return final_path_; }
  const std::filesystem::path& get_temporary_path() const { return temporary_path_; }
  int get_descriptor() const { return descriptor_; }

  /// Appends `bytes`, even if another process has written to the temporary path.
  void write_bytes(ByteSpan bytes);
  /// Appends `header` and `body` with one system call.
  void write_bytes(ByteSpan header, ByteSpan body);
  /// Releases the descriptor early, for a file that is committed later.
  void close_descriptor();
  /// Never throws `InterruptedException`, so an interrupt cannot separate consecutive commits.
  void commit_file();
  /// Like `commit_file`, but returns false if a concurrent writer removed the temporary file as stale.
  [[nodiscard]] bool try_commit(ReplaceMode replace_mode = ReplaceMode::rename);

  /// Returns the destination of the temporary file `file`, or nullopt if its name does not match kadr's pattern.
  static std::optional<std::filesystem::path> parse_final_path(const std::filesystem::path& file);

 private:
  InterruptDeferralGuard interrupt_guard_;
  std::filesystem::path final_path_;
  std::filesystem::path temporary_path_;
  int descriptor_ = -1;
};

/// Syncs all `files` to disk, commits them and syncs their ancestor directories, so that after a power failure each
/// final path has its old or its new content. If syncing a file fails, none is committed.
void commit_durably(std::span<AtomicFileWriter> files);

/// Creates `directory` and its missing ancestors.
void ensure_directory(const std::filesystem::path& directory);

/// These write `file` with an `AtomicFileWriter`.
void write_file(const std::filesystem::path& file, ByteSpan bytes);
void write_file(const std::filesystem::path& file, ByteSpan header, ByteSpan body, ReplaceMode replace_mode);

/// Retries short writes. On failure, returns false and sets `errno`.
[[nodiscard]] bool write_all_bytes(int descriptor, ByteSpan bytes);

}  // namespace kadr::io

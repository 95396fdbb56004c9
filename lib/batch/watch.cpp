#include <sys/stat.h>

#include <chrono>
#include <ctime>
#include <map>
#include <thread>
#include <utility>

#include "batch/batch.h"
#include "core/interrupt.h"

namespace kadr::batch {
namespace {

/// Polling is necessary because inotify misses changes that other machines make on a network file system.
constexpr std::chrono::milliseconds kPollInterval{100};

using Timestamp = std::pair<std::time_t, long>;  ///< Seconds and nanoseconds.

/// Changes with any write or replacement. All zeros for a missing file.
struct FileVersion {
  ino_t inode = 0;
  off_t size = 0;
  Timestamp change_time;

  friend bool operator==(const FileVersion&, const FileVersion&) = default;
};

FileVersion read_file_version(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return {};
  return {status.st_ino, status.st_size, {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

/// Reads the clock that the kernel uses for file timestamps.
Timestamp read_file_clock() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return {now.tv_sec, now.tv_nsec};
}

/// The versions of one scene file's dependencies.
class WatchedScene {
 public:
  /// True if the dependencies differ from the rendered versions and are unchanged since the previous poll.
  bool poll_for_change() {
    const Versions previous_versions = std::exchange(polled_versions_, read_current_versions());
    return polled_versions_ == previous_versions && polled_versions_ != rendered_versions_;
  }

  /// `start_time` precedes every read of this iteration.
  void render_file(Batch& batch, std::size_t file_index, Timestamp start_time) {
    const Versions initial_versions = read_current_versions();
    rendered_versions_.clear();
    // A save during the render must count as a change, for a new dependency too.
    for (const std::filesystem::path& file : batch.render_file(file_index)) {
      if (const auto entry = initial_versions.find(file); entry != initial_versions.end()) {
        rendered_versions_[file] = entry->second;
      } else {
        const FileVersion version = read_file_version(file);
        rendered_versions_[file] = version.change_time >= start_time ? FileVersion{} : version;
      }
    }
  }

 private:
  using Versions = std::map<std::filesystem::path, FileVersion>;

  Versions read_current_versions() const {
    Versions versions = rendered_versions_;
    for (auto& [file, version] : versions) version = read_file_version(file);
    return versions;
  }

  Versions rendered_versions_;
  Versions polled_versions_;
};

}  // namespace

void watch_and_render(Batch& batch, const std::function<void()>& finish_iteration) {
  std::vector<WatchedScene> scenes(batch.get_file_count());
  for (bool is_first_iteration = true;; is_first_iteration = false) {
    std::vector<std::size_t> changed_indices;
    for (std::size_t index = 0; index < scenes.size(); ++index) {
      if (is_first_iteration || scenes[index].poll_for_change()) changed_indices.push_back(index);
    }
    if (!changed_indices.empty()) {
      const Timestamp start_time = read_file_clock();
      batch.begin_iteration(changed_indices);
      for (const std::size_t index : changed_indices) scenes[index].render_file(batch, index, start_time);
      batch.enable_resume();
      finish_iteration();
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(kPollInterval);
  }
}

}  // namespace kadr::batch

#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "output/render_scene.h"

namespace kadr::batch {

using Paths = std::vector<std::filesystem::path>;

/// Loads the scenes of `file`. Appends every path that it reads or looks up to `dependencies`, even if it throws.
using SceneLoader = std::function<std::vector<scene::Scene>(const std::filesystem::path& file, Paths& dependencies)>;

struct BatchRequest {
  Paths scene_files;
  output::Destination destination;
  output::RenderOptions options;
  bool all_animations = false;  ///< Each animation of a rig gets a subdirectory, even if there is only one.
  bool force = false;
};

/// Receives each result as soon as it is known. `file` is one of the request's `scene_files`.
class BatchObserver {
 public:
  virtual ~BatchObserver() = default;

  virtual void report_result(const std::filesystem::path& file, const scene::Scene& scene,
                             const output::SceneResult& result) = 0;
  virtual void report_failure(const std::filesystem::path& file, const std::string& message) = 0;
  /// `output_path` holds an animation that the rig in `file` no longer has.
  virtual void report_stale_output(const std::filesystem::path& file, const std::filesystem::path& output_path) = 0;
};

/// Renders scene files sequentially, each on all threads. A failure does not stop the remaining scenes.
/// A `file_index` is an index into the request's `scene_files`.
class Batch {
 public:
  /// Throws if the options are incompatible with the destination. `observer` must outlive the batch.
  Batch(BatchRequest request, SceneLoader load_scenes, BatchObserver& observer);

  std::size_t get_file_count() const { return request_.scene_files.size(); }

  /// Must precede the `render_file` calls for `file_indices`, so that none overwrites an input of another.
  void begin_iteration(std::span<const std::size_t> file_indices);
  /// Returns the files on which the result depends.
  Paths render_file(std::size_t file_index);
  /// One iteration over every file.
  void render_all_files();

  void enable_resume() { request_.options.resume = true; }

 private:
  struct FileState {
    std::filesystem::path subdirectory;  ///< Distinguishes files with equal stems.
    Paths dependencies;                  ///< As of the most recent load.
    std::vector<scene::Scene> preloaded_scenes;
  };

  std::vector<scene::Scene> load_file(std::size_t file_index);
  std::string make_label(std::size_t file_index, const std::string& scene_name) const;
  void report_removed_animations(std::size_t file_index, std::span<const scene::Scene> scenes);
  output::Destination reserve_destination(std::size_t file_index, const scene::Scene& scene, bool has_siblings);
  void run_and_report_failure(const std::filesystem::path& file, const std::function<void()>& action);

  BatchRequest request_;
  BatchObserver& observer_;
  SceneLoader load_scenes_;
  std::vector<FileState> file_states_;
  io::OverwritePolicy policy_;  ///< Protects the dependencies of all scenes loaded so far.
  output::DirectoryCache directory_cache_;
  /// Maps an output path to the file index and the name of the scene that writes it.
  std::map<std::filesystem::path, std::pair<std::size_t, std::string>> output_owners_;
};

/// Renders the batch, and then each file again whenever one of its dependencies changes. Calls `finish_iteration`
/// after each set of renders. A scene's error goes to the batch's observer; only an interrupt ends the loop.
[[noreturn]] void watch_and_render(Batch& batch, const std::function<void()>& finish_iteration);

}  // namespace kadr::batch

#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compare/comparison.h"
#include "load/load_scene.h"

namespace kadr::compare {

/// The goldens of `scene_directory`/NAME.json are in `golden_directory`/NAME/. NAME may contain directories.
struct GoldenOptions {
  std::filesystem::path scene_directory = "scenes";
  std::filesystem::path golden_directory = "golden";
  std::vector<std::string> selected_names;  ///< Each is NAME, NAME/ANIMATION or a directory. Empty selects all.
  load::LoadOptions load_options;
  /// If set, receives the selected scenes of each file as soon as they are loaded.
  std::function<void(const std::filesystem::path& file, std::span<const scene::Scene> scenes)> report_scenes;
};

/// Renders the scenes in memory and compares them with their goldens. A scene file that fails to load gives a result
/// with the status `error`. Throws if there are no scenes.
ComparisonResult check_goldens(const GoldenOptions& golden_options, const CompareOptions& compare_options);

struct UpdateOptions {
  bool dry_run = false;
  bool force = false;  ///< Replaces goldens that kadr did not write.
  ProgressObserver* progress = nullptr;
};

/// The changes of an update, as paths relative to the golden directory, sorted by `is_before_in_sequence_order`.
struct UpdateResult {
  bool is_dry_run = false;
  std::vector<std::string> added_names;
  std::vector<std::string> changed_names;
  std::vector<std::string> removed_names;
  std::vector<std::string> remaining_orphans;  ///< Orphans that kadr may not remove.
  std::size_t unchanged_count = 0;
};

/// Replaces the goldens with the rendered frames. No golden changes until every new file is written and synced.
UpdateResult update_goldens(const GoldenOptions& golden_options, const UpdateOptions& update_options = {});

}  // namespace kadr::compare

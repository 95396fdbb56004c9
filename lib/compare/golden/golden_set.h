#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "assets/asset_cache.h"
#include "compare/directory_listing.h"
#include "compare/golden/golden.h"
#include "compare/golden/scene_search.h"
#include "io/path_matching.h"
#include "render/renderer.h"

namespace kadr::compare {

struct GoldenFrame {
  int number = 0;
  std::string name;  ///< The path relative to the golden directory.
  bool has_file = false;
};

/// The selected scenes and the existing goldens. Scenes are loaded one file at a time, to bound memory use. A golden
/// that is unregistered after the last scene is an orphan. Every `name` is in NFC, and relative to the golden
/// directory.
class GoldenSet {
 public:
  /// Throws if there are no scenes, or if one of `options.selected_names` matches no file or directory.
  explicit GoldenSet(GoldenOptions options);

  const std::vector<SceneFile>& get_selected_files() const { return selected_files_; }
  const std::vector<SceneFile>& get_all_files() const { return files_.scene_files; }
  const std::vector<SceneFile>& get_skipped_files() const { return files_.skipped_files; }
  const DirectoryListing& get_listing() const { return listing_; }
  std::filesystem::path get_path(const std::string& name) const {
    return io::match_normalization(options_.golden_directory / name);
  }

  /// Returns all scene files, selected or not, and the files that they refer to. Loads no scene.
  std::vector<std::filesystem::path> find_all_inputs() const;

  /// Returns the selected scenes of `file`. If it throws, the goldens of `file` are never orphans.
  std::vector<scene::Scene> load_scenes(const SceneFile& file);

  /// Returns the golden frames of `scene`, and excludes their files from the orphans.
  std::vector<GoldenFrame> register_frames(const scene::Scene& scene);

  /// The pair refers to `renderer` and `context`.
  FramePair make_frame_pair(const GoldenFrame& frame, const render::Renderer& renderer,
                            render::RenderContext& context) const;

  // Call both after every selected scene is registered.
  std::vector<std::string> find_orphan_images() const;
  /// Omits hidden directories, and the descendants of a scene's directory or of another orphan.
  std::vector<std::string> find_orphan_directories() const;

  /// Throws if the orphan `name` is a golden of a scene outside the scene directory: in the default one, or in an
  /// ancestor that does not contain the golden directory.
  void require_deleted_scene(const std::string& name) const;

  /// Whether `name` is within one of the selected names.
  bool is_selected(std::string_view name) const;

 private:
  void select_files(const std::string& selected_name, std::set<std::string>& file_names);
  void require_match(const std::string& selected_name, const std::vector<std::string>& scene_names) const;
  bool is_orphan_candidate(const std::string& name) const;

  GoldenOptions options_;
  SceneSearchResult files_;
  std::vector<SceneFile> selected_files_;
  /// The selected names that can match only an animation, keyed by the name of its bake file.
  std::multimap<std::string, std::string> selected_animations_;
  DirectoryListing listing_;
  assets::AssetCache asset_cache_;
  std::vector<bool> is_registered_;  ///< Parallel to `listing_.images`.
  std::map<std::string, std::filesystem::path> files_by_scene_name_;
  std::set<std::string> failed_file_names_;
};

/// Whether the path `name` is `directory` or a descendant of it.
bool is_within(std::string_view name, std::string_view directory);

}  // namespace kadr::compare

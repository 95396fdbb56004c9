#include "compare/golden/golden_set.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <ranges>

#include "compare/golden/references.h"
#include "core/error.h"
#include "core/unicode.h"
#include "output/frame_name_pattern.h"

namespace kadr::compare {
namespace {

/// Returns "a/b" for "a/b/c", and "" for "a".
std::string get_parent_name(const std::string& name) { return std::filesystem::path(name).parent_path(); }

}  // namespace

bool is_within(std::string_view name, std::string_view directory) {
  return name.starts_with(directory) && (name.size() == directory.size() || name[directory.size()] == '/');
}

GoldenSet::GoldenSet(GoldenOptions options) : options_(std::move(options)) {
  if (options_.golden_directory.empty()) throw Error({.message = "GOLDEN_DIR is an empty string"});
  files_ = find_scene_files(options_.scene_directory, options_.golden_directory);
  if (std::error_code error; exists(options_.golden_directory, error) || error)
    listing_ = list_directory_tree(options_.golden_directory);
  is_registered_.resize(listing_.images.size());

  std::set<std::string> file_names;
  for (std::string& selected_name : options_.selected_names) {
    if (selected_name.ends_with('/')) selected_name.pop_back();
    selected_name = normalize_nfc(selected_name);
    select_files(selected_name, file_names);
  }
  std::ranges::copy_if(get_all_files(), std::back_inserter(selected_files_), [&](const SceneFile& file) {
    return options_.selected_names.empty() || file_names.contains(file.name);
  });
}

/// Inserts into `file_names` the files that can have a scene within `selected_name`.
void GoldenSet::select_files(const std::string& selected_name, std::set<std::string>& file_names) {
  const std::string parent_name = get_parent_name(selected_name);
  bool has_match = false;
  bool has_parent_rig = false;
  for (const SceneFile& file : get_all_files()) {
    const bool is_match = is_within(file.name, selected_name);
    const bool is_parent_rig = file.name == parent_name && file.kind != load::JsonKind::scene;
    if (is_match || is_parent_rig) file_names.insert(file.name);
    has_match |= is_match;
    has_parent_rig |= is_parent_rig;
  }
  if (has_match) return;
  if (has_parent_rig) {
    selected_animations_.emplace(parent_name, selected_name);
  } else {
    require_match(selected_name,
                  get_all_files() | std::views::transform(&SceneFile::name) | std::ranges::to<std::vector>());
  }
}

std::vector<std::filesystem::path> GoldenSet::find_all_inputs() const {
  auto inputs = get_all_files() | std::views::transform(&SceneFile::path) | std::ranges::to<std::vector>();
  inputs.append_range(find_referenced_files(inputs));
  return inputs;
}

void GoldenSet::require_match(const std::string& selected_name, const std::vector<std::string>& scene_names) const {
  if (std::ranges::any_of(scene_names, [&](const std::string& name) { return is_within(name, selected_name); })) return;
  // Selecting the directory of a deleted scene removes its goldens.
  if (std::ranges::binary_search(listing_.directories, selected_name)) return;
  throw Error({.location = "--only",
               .message = "no scene is named " + quote_text(selected_name),
               .fix = suggest_name(selected_name, scene_names)});
}

std::vector<scene::Scene> GoldenSet::load_scenes(const SceneFile& file) {
  asset_cache_.evict_unused();
  failed_file_names_.insert(file.name);
  std::vector<scene::Scene> scenes = load::load_scenes(file.path, options_.load_options, asset_cache_);

  std::vector<std::string> scene_names;
  for (scene::Scene& scene : scenes) {
    scene.name = file.name.substr(0, file.name.rfind('/') + 1) + normalize_nfc(scene.name);
    scene_names.push_back(scene.name);
    const auto [entry, is_new] = files_by_scene_name_.emplace(scene.name, file.path);
    if (!is_new) throw make_name_collision_error(file.path, entry->second, scene.name);
  }
  failed_file_names_.erase(file.name);
  for (const auto& [file_name, selected_name] : selected_animations_) {
    if (file_name == file.name) require_match(selected_name, scene_names);
  }
  std::erase_if(scenes, [&](const scene::Scene& scene) { return !is_selected(scene.name); });
  if (options_.report_scenes) options_.report_scenes(file.path, scenes);
  return scenes;
}

std::vector<GoldenFrame> GoldenSet::register_frames(const scene::Scene& scene) {
  std::vector<int> numbers = scene.golden_frames;
  if (numbers.empty()) numbers.assign_range(std::views::iota(0, scene.get_frame_count()));
  std::vector<GoldenFrame> frames;
  for (const int number : numbers) {
    std::string name = std::format("{}/{}", scene.name, output::FrameNamePattern().format_name(number));
    const auto match = std::ranges::lower_bound(listing_.images, name);
    const bool has_file = match != listing_.images.end() && *match == name;
    if (has_file) is_registered_[match - listing_.images.begin()] = true;
    frames.push_back({number, std::move(name), has_file});
  }
  return frames;
}

FramePair GoldenSet::make_frame_pair(const GoldenFrame& frame, const render::Renderer& renderer,
                                     render::RenderContext& context) const {
  return {.name = frame.name,
          .expected_file = frame.has_file ? get_path(frame.name) : "",
          .render_actual = [&, number = frame.number] { return renderer.render_frame(number, context); },
          .is_golden = true};
}

void GoldenSet::require_deleted_scene(const std::string& name) const {
  const std::filesystem::path scene_root = canonical(options_.scene_directory);
  const std::filesystem::path golden_root = canonical(options_.golden_directory);
  std::vector other_roots{weakly_canonical(options_.golden_directory / ".." / GoldenOptions().scene_directory)};
  if (other_roots.front() == scene_root) return;
  for (auto root = scene_root.parent_path();
       root.has_relative_path() && !is_within(golden_root.native(), root.native()); root = root.parent_path())
    other_roots.push_back(root);
  for (const std::filesystem::path& root : other_roots) {
    for (std::string scene_name = get_parent_name(name); !scene_name.empty();
         scene_name = get_parent_name(scene_name)) {
      const std::filesystem::path file = io::match_normalization(root / (scene_name + ".json"));
      if (!exists(file) || files_by_scene_name_.contains(scene_name)) continue;
      throw Error(
          {.file = get_path(name),
           .message = std::format("this is a golden of {}, and the update would remove it as an orphan",
                                  quote_text(file.native())),
           .fix = std::format("pass {} as SCENES_DIR and select scenes with --only, or choose another GOLDEN_DIR",
                              quote_text(root.native()))});
    }
  }
}

bool GoldenSet::is_selected(std::string_view name) const {
  const auto contains_name = [&](const std::string& selected_name) { return is_within(name, selected_name); };
  return options_.selected_names.empty() || std::ranges::any_of(options_.selected_names, contains_name);
}

bool GoldenSet::is_orphan_candidate(const std::string& name) const {
  return is_selected(name) && std::ranges::none_of(failed_file_names_, [&](const std::string& file_name) {
           return is_within(name, file_name) || is_within(file_name, name);
         });
}

std::vector<std::string> GoldenSet::find_orphan_images() const {
  std::vector<std::string> orphans;
  for (const auto& [name, is_registered] : std::views::zip(listing_.images, is_registered_)) {
    if (!is_registered && is_orphan_candidate(name)) orphans.push_back(name);
  }
  return orphans;
}

std::vector<std::string> GoldenSet::find_orphan_directories() const {
  const auto contains_scenes = [&](const std::string& directory) {
    const auto next_scene = files_by_scene_name_.lower_bound(directory + '/');
    return next_scene != files_by_scene_name_.end() && is_within(next_scene->first, directory);
  };
  std::vector<std::string> orphans;
  for (const std::string& directory : listing_.directories) {
    const std::string parent_name = get_parent_name(directory);
    const bool is_at_scene_level = parent_name.empty() || contains_scenes(parent_name) || !is_selected(parent_name);
    const bool is_hidden = directory[directory.rfind('/') + 1] == '.';
    if (!is_at_scene_level || is_hidden || !is_orphan_candidate(directory)) continue;
    if (!files_by_scene_name_.contains(directory) && !contains_scenes(directory)) orphans.push_back(directory);
  }
  return orphans;
}

}  // namespace kadr::compare

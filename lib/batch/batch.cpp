#include "batch/batch.h"

#include <malloc.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "output/origin_file.h"

namespace kadr::batch {
namespace {

/// Above this heap size, preloaded scenes are discarded and loaded again, so that memory does not grow with the batch.
constexpr std::size_t kMaxPreloadHeapBytes = std::size_t{128} << 20;

std::size_t get_heap_bytes() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// "a" and "b" for shots/a/scene.json and shots/b/scene.json. Empty paths if all stems differ.
Paths compute_disambiguating_directories(const Paths& files) {
  std::set<std::filesystem::path> stems;
  Paths directories;
  for (const std::filesystem::path& file : files) {
    stems.insert(file.stem());
    directories.push_back((std::filesystem::current_path() / file).lexically_normal().parent_path());
  }
  if (stems.size() == files.size()) return Paths(files.size());

  std::filesystem::path ancestor = directories.front();
  for (const std::filesystem::path& directory : directories) {
    while (*directory.lexically_relative(ancestor).begin() == "..") ancestor = ancestor.parent_path();
  }
  for (std::filesystem::path& directory : directories)
    directory = directory == ancestor ? "" : directory.lexically_relative(ancestor);
  return directories;
}

Error make_out_of_memory_error(const std::filesystem::path& file, const scene::Scene& scene,
                               const output::RenderOptions& options) {
  const int frame_count = options.shard.select_range(render::select_frames(scene, options.frames)).get_frame_count();
  const bool is_parallel = std::min(frame_count, get_thread_count()) > 1;
  return Error({.file = file,
                .message = std::format("out of memory for frames of {}x{}", scene.size.width, scene.size.height),
                .fix = std::format("use {}a smaller --scale, or raise the memory limit",
                                   is_parallel ? "fewer --jobs or " : "")});
}

}  // namespace

Batch::Batch(BatchRequest request, SceneLoader load_scenes, BatchObserver& observer)
    : request_(std::move(request)), observer_(observer), load_scenes_(std::move(load_scenes)), policy_(request_.force) {
  for (const auto& directory : compute_disambiguating_directories(request_.scene_files))
    file_states_.push_back({.subdirectory = directory});
  if (request_.destination.kind != output::OutputKind::image_sequence && request_.options.shard.count > 1) {
    throw Error({.file = request_.destination.get_path(),
                 .message = "--shard requires an image sequence: shards cannot write to one file or stream",
                 .fix = "render to a directory, or omit --shard"});
  }
}

void Batch::begin_iteration(std::span<const std::size_t> file_indices) {
  // Saving a file changes its inode, so the dependencies of the other files are registered again.
  for (const std::size_t file_index : file_indices) file_states_[file_index].dependencies.clear();
  policy_.clear_inputs();
  for (const FileState& state : file_states_) policy_.add_inputs(state.dependencies);
  directory_cache_ = {};
  // If the destination has no file to overwrite, each scene can be loaded just before it is rendered.
  if (file_indices.size() <= 1 || !request_.destination.may_contain_files()) return;
  for (const std::size_t file_index : file_indices) {
    try {
      std::vector<scene::Scene> scenes = load_file(file_index);
      if (get_heap_bytes() < kMaxPreloadHeapBytes) file_states_[file_index].preloaded_scenes = std::move(scenes);
    } catch (const InterruptedException&) {
      throw;
    } catch (const std::exception&) {
      // `render_file` loads the file again and reports the same error.
    }
  }
}

std::vector<scene::Scene> Batch::load_file(std::size_t file_index) {
  Paths& dependencies = file_states_[file_index].dependencies = {request_.scene_files[file_index]};
  try {
    std::vector<scene::Scene> scenes = load_scenes_(request_.scene_files[file_index], dependencies);
    policy_.add_inputs(dependencies);
    return scenes;
  } catch (...) {
    policy_.add_inputs(dependencies);  // The assets of an invalid scene are protected too.
    throw;
  }
}

void Batch::render_all_files() {
  const std::vector<std::size_t> file_indices(std::from_range, std::views::iota(0uz, get_file_count()));
  begin_iteration(file_indices);
  for (const std::size_t file_index : file_indices) render_file(file_index);
}

Paths Batch::render_file(std::size_t file_index) {
  const std::filesystem::path& file = request_.scene_files[file_index];
  std::vector<scene::Scene> scenes = std::exchange(file_states_[file_index].preloaded_scenes, {});
  if (scenes.empty()) run_and_report_failure(file, [&] { scenes = load_file(file_index); });
  const bool has_siblings = scenes.size() > 1 || request_.all_animations;
  for (const scene::Scene& scene : scenes) {
    run_and_report_failure(file, [&] {
      const output::Destination destination = reserve_destination(file_index, scene, has_siblings);
      try {
        const auto result = output::render_scene(scene, destination, request_.options, policy_, directory_cache_);
        observer_.report_result(file, scene, result);
      } catch (const InterruptedException&) {
        throw InterruptedException(escape_control_characters(destination.get_path().string()) + ": interrupted");
      } catch (const std::bad_alloc&) {
        throw make_out_of_memory_error(file, scene, request_.options);
      }
    });
  }
  if (has_siblings && !scenes.empty() && scenes.front().is_baked())
    run_and_report_failure(file, [&] { report_removed_animations(file_index, scenes); });
  return file_states_[file_index].dependencies;
}

std::string Batch::make_label(std::size_t file_index, const std::string& scene_name) const {
  // An animation is named "RIG/ANIMATION". With only one file, the rig's name is redundant.
  return get_file_count() == 1 ? scene_name.substr(scene_name.find('/') + 1)
                               : (file_states_[file_index].subdirectory / scene_name).string();
}

// These outputs are never deleted: they may belong to another rig with the same file name.
void Batch::report_removed_animations(std::size_t file_index, std::span<const scene::Scene> scenes) {
  if (request_.destination.kind == output::OutputKind::raw_stream || !request_.options.shard.is_last()) return;
  const std::string rig_name = scenes.front().name.substr(0, scenes.front().name.find('/'));
  const auto get_destination = [&](std::string_view animation) {
    return request_.destination.resolve_for_scene(make_label(file_index, std::format("{}/{}", rig_name, animation)),
                                                  true);
  };
  const std::set<std::string> scene_names(std::from_range, std::views::transform(scenes, &scene::Scene::name));
  for (const std::string& animation :
       output::find_rendered_animations(get_destination(output::kAnimationWildcard), rig_name, directory_cache_)) {
    if (!scene_names.contains(rig_name + '/' + animation))
      observer_.report_stale_output(request_.scene_files[file_index], get_destination(animation).get_path());
  }
}

output::Destination Batch::reserve_destination(std::size_t file_index, const scene::Scene& scene, bool has_siblings) {
  const Paths& files = request_.scene_files;
  const bool needs_unique_path = has_siblings || files.size() > 1;
  if (needs_unique_path && request_.destination.kind == output::OutputKind::raw_stream)
    throw Error({.file = files[file_index], .message = "-o - streams one scene or animation, not several"});
  output::Destination destination =
      request_.destination.resolve_for_scene(make_label(file_index, scene.name), needs_unique_path);

  const std::pair scene_key(file_index, scene.name);
  const auto& owner = output_owners_.try_emplace(destination.get_path().lexically_normal(), scene_key).first->second;
  if (owner != scene_key && needs_unique_path) {
    throw Error({.file = files[file_index],
                 .message = std::format("{} is already the output of {}", quote_text(destination.get_path().string()),
                                        quote_text(files[owner.first].string())),
                 .fix = "pass each scene once, or rename one of them"});
  }
  return destination;
}

void Batch::run_and_report_failure(const std::filesystem::path& file, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    observer_.report_failure(file, Error({.file = file, .message = "out of memory"}).what());
  } catch (const std::runtime_error& error) {
    if (is_output_pipe_closed()) throw;
    observer_.report_failure(file, error.what());
  }
}

}  // namespace kadr::batch

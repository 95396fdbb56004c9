#include "output/origin_file.h"

#include <algorithm>
#include <format>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "io/atomic_file_writer.h"
#include "io/files.h"
#include "io/json_serialization.h"
#include "io/text_checksum.h"

namespace kadr::output {
namespace {

constexpr std::string_view kMadeByMember = R"("made_by": "kadr")";

std::filesystem::path get_origin_file_path(const Destination& destination) {
  if (destination.kind != OutputKind::image_sequence)
    return destination.directory / (destination.file_name + ".origin.json");
  const FrameNamePattern& pattern = destination.pattern;
  if (pattern == FrameNamePattern{}) return destination.directory / "origin.json";
  // Includes the prefix and the suffix, because either may contain the animation name.
  return (destination.directory / (pattern.prefix + "origin" + pattern.suffix)).replace_extension(".json");
}

std::string format_name_member(const std::string& scene_name) { return R"("name": )" + io::serialize_json(scene_name); }

bool has_origin_member(const std::filesystem::path& file, std::string_view member) {
  constexpr std::size_t kMaxOriginFileSize = 1 << 16;
  if (!io::is_regular_file_nofollow(file)) return false;
  try {
    const Bytes content = io::read_file(file, kMaxOriginFileSize);
    return view_as_text(content).contains(kMadeByMember) && view_as_text(content).contains(member);
  } catch (const Error&) {
    return false;
  }
}

bool is_unedited_origin_file(const std::filesystem::path& file) {
  return has_origin_member(file, R"("origin": )") && io::has_valid_checksum(file);
}

std::string format_geometry_members(const scene::Scene& scene) {
  return std::format(R"("origin": [{}, {}], "size": [{}, {}], "fps": "{}", "frames": {}, {})", scene.origin.x,
                     scene.origin.y, scene.size.width, scene.size.height, scene.fps.format_rate(),
                     scene.get_frame_count(), kMadeByMember);
}

std::string format_origin_file(const scene::Scene& scene) {
  return io::join_with_checksum(
      std::format(R"({{{}, {}, "checksum": ")", format_geometry_members(scene), format_name_member(scene.name)),
      "\"}\n");
}

/// Whether the job's sequence has a frame of another scene, or one rendered with other options.
bool has_frames_of_other_render(const OutputJob& job) {
  const FrameNamePattern& pattern = job.destination.pattern;
  bool is_found = false;
  job.directory_cache.visit_matches(
      {job.destination.directory, pattern.prefix, pattern.suffix}, [&](const auto& entry) {
        if (is_found || !pattern.parse_frame_number(entry.name)) return;
        const auto fingerprint = image::read_png_fingerprint(job.destination.directory / entry.name);
        is_found = fingerprint && fingerprint != job.png_source.get_fingerprint();
      });
  return is_found;
}

/// The values of `kAnimationWildcard` for which the first component of `pattern` that contains it can exist.
std::vector<std::string> find_wildcard_values(const std::string& pattern, DirectoryCache& directory_cache) {
  const std::size_t start = pattern.rfind('/', pattern.find(kAnimationWildcard)) + 1;
  const std::string_view component = std::string_view(pattern).substr(start, pattern.find('/', start) - start);
  const std::size_t occurrence_count = std::ranges::count(component, kAnimationWildcard.front());
  const DirectoryCache::Query query{pattern.substr(0, start), component.substr(0, component.find(kAnimationWildcard)),
                                    component.substr(component.rfind(kAnimationWildcard) + 1)};
  std::vector<std::string> values;
  directory_cache.visit_matches(query, [&](const DirectoryCache::Entry& entry) {
    if (!entry.temporary_name.empty() || entry.name.size() < component.size()) return;
    values.push_back(
        entry.name.substr(query.prefix.size(), 1 + (entry.name.size() - component.size()) / occurrence_count));
  });
  return values;
}

}  // namespace

void require_writable_origin_file(const OutputJob& job) {
  if (!job.scene.is_baked()) return;
  job.policy.require_writable(get_origin_file_path(job.destination), [&](const std::filesystem::path& file) {
    // A file of kadr 0.2.0 has no checksum, but nothing is lost if it has the same values.
    return is_unedited_origin_file(file) || io::has_content(file, '{' + format_geometry_members(job.scene) + "}\n");
  });
}

std::optional<std::filesystem::path> find_invalid_origin_file(const OutputJob& job) {
  const std::filesystem::path file = get_origin_file_path(job.destination);
  const bool is_invalid = job.scene.is_baked()
                              ? !io::has_content(file, format_origin_file(job.scene))
                              : job.handles_stale_files() && job.policy.is_removable(file, is_unedited_origin_file);
  return is_invalid ? std::optional(file) : std::nullopt;
}

std::optional<std::string> update_origin_file(const OutputJob& job) {
  const std::optional<std::filesystem::path> file = find_invalid_origin_file(job);
  if (!file) return std::nullopt;
  if (!job.scene.is_baked()) {
    io::remove_file_if_exists(*file);
  } else if (job.destination.kind == OutputKind::image_sequence && job.options.frames && has_origin_member(*file, "") &&
             !has_origin_member(*file, format_geometry_members(job.scene)) && has_frames_of_other_render(job)) {
    return std::format("{} is unchanged: it describes the frames of an earlier render, not these",
                       quote_text(file->native()));
  } else {
    io::write_file(*file, view_as_bytes(format_origin_file(job.scene)));
  }
  return std::nullopt;
}

std::set<std::string> find_rendered_animations(const Destination& destination, const std::string& rig_name,
                                               DirectoryCache& directory_cache) {
  const std::string origin_pattern = get_origin_file_path(destination);
  const std::string frame_pattern =
      destination.kind == OutputKind::image_sequence ? destination.get_frame_path(0) : destination.get_path();
  std::set<std::string> animations(std::from_range, find_wildcard_values(origin_pattern, directory_cache));
  animations.insert_range(find_wildcard_values(frame_pattern, directory_cache));
  std::erase_if(animations, [&](const std::string& animation) {
    const std::string file = replace_all(origin_pattern, kAnimationWildcard, animation);
    if (has_origin_member(file, R"("name": )"))
      return !has_origin_member(file, format_name_member(rig_name + '/' + animation));
    const auto metadata = image::read_png_metadata(replace_all(frame_pattern, kAnimationWildcard, animation));
    return !has_origin_member(file, R"("origin": )") && !(metadata && metadata->is_baked);
  });
  return animations;
}

}  // namespace kadr::output

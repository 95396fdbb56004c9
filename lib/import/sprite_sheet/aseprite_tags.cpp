#include "import/sprite_sheet/aseprite_tags.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <format>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>

#include "core/limits.h"
#include "core/text.h"

namespace kadr::sprite_sheet {
namespace {

constexpr std::size_t kMaxMatchedTagNameLength = 256;
constexpr std::string_view kTagSeparators = " #_-:/.";

struct SourceTag {
  io::JsonField field;
  std::string_view name;
  int from = 0;
  int to = 0;

  std::size_t get_frame_count() const { return to - from + 1; }
};

/// Consecutive frames with one prefix and ascending numbers: one exported file, layer or tag.
struct FrameRun {
  std::string_view prefix;
  std::size_t first_index = 0;
  std::vector<std::int64_t> numbers;
  std::string_view tag_name;  ///< The tag whose name ends `prefix`, if any.

  bool has_gaps() const { return numbers.back() - numbers.front() >= std::ssize(numbers); }

  /// `prefix` without the tag name: the source file and layer.
  std::string_view get_source_name() const {
    const std::string_view head = prefix.substr(0, prefix.size() - tag_name.size());
    return head.substr(0, head.find_last_not_of(kTagSeparators) + 1);
  }
};

/// Whether this Aseprite version subtracts the frames that `--ignore-empty` omits from the tag ranges.
bool adjusts_tag_ranges(std::string_view version) {
  const auto is_in_range = [&](std::string_view series, int min, int max) {
    if (!version.starts_with(series)) return false;
    const std::string_view suffix = version.substr(series.size());
    const int release = parse_number<int>(suffix.substr(0, suffix.find_first_of(".-"))).value_or(0);
    return release >= min && release <= max;
  };
  return is_in_range("1.2.", 14, 34) || is_in_range("1.3-beta", 1, 14);
}

class TagResolver {
 public:
  TagResolver(const io::JsonField& tags, const AsepriteExport& sheet)
      : sheet_(sheet), has_default_names_(std::ranges::all_of(sheet.frames, &FrameName::has_aseprite_format)) {
    // An adjusted range ends before it starts if every frame of the tag was omitted.
    const int min_extent = adjusts_tag_ranges(sheet.version) ? -1 : 0;
    for (const io::JsonField& field : tags.get_items()) {
      const int from = field["from"].get_int(0, limits::kMaxFrameCount);
      const SourceTag tag{field, field["name"].get_string(), from,
                          field["to"].get_int(from + min_extent, limits::kMaxFrameCount)};
      tags_by_name_[tag.name].push_back(tags_.size());
      tags_.push_back(tag);
      last_tagged_frame_ = std::max(last_tagged_frame_, tag.to);
    }
    split_into_runs();
    io::check_limit(tags, tags_.size() * count_sources(), limits::kMaxCelCount, "combinations of tag and source");
  }

  std::vector<ResolvedTag> resolve_tags() && {
    if (tags_.empty() || runs_.empty()) return {};
    if (uses_export_indices()) {
      for (const SourceTag& tag : tags_) add_range(tag, tag.name, tag.from, tag.get_frame_count());
    } else if (!runs_by_tag_name_.empty()) {
      for (std::size_t i = 0; i < tags_.size(); ++i) resolve_by_name(i);
    } else if (runs_.size() > 1 && has_one_run_per_tag()) {
      for (const auto& [tag, run] : std::views::zip(tags_, runs_)) add_run(tag, tag.name, run);
    } else {
      resolve_by_number();
    }
    return std::move(resolved_tags_);
  }

 private:
  const SourceTag& get_first_tag(std::string_view name) const { return tags_[tags_by_name_.at(name).front()]; }

  /// Returns the longest tag name that is a whole-word suffix of `text`, or an empty view.
  std::string_view find_tag_suffix(std::string_view text) const {
    for (std::size_t i = text.size() - std::min(text.size(), kMaxMatchedTagNameLength); i < text.size(); ++i) {
      const bool starts_word =
          has_default_names_ ? i > 0 && text[i - 1] == '#' : i == 0 || kTagSeparators.contains(text[i - 1]);
      if (starts_word && tags_by_name_.contains(text.substr(i))) return text.substr(i);
    }
    return {};
  }

  void split_into_runs() {
    for (std::size_t i = 0; i < sheet_.frames.size(); ++i) {
      FrameName name = sheet_.frames[i];
      // The only frame of a tag has no number, so its trailing digits belong to the tag name.
      if (const std::string_view suffix = find_tag_suffix(name.stem);
          suffix.size() > name.digits.size() && get_first_tag(suffix).get_frame_count() == 1) {
        name.prefix = name.stem;
        name.number.reset();
      }
      if (runs_.empty() || runs_.back().prefix != name.prefix ||
          (name.number && *name.number <= runs_.back().numbers.back())) {
        runs_.push_back({.prefix = name.prefix, .first_index = i, .numbers = {name.number.value_or(0)}});
      } else {
        runs_.back().numbers.push_back(name.number ? *name.number : runs_.back().numbers.back() + 1);
      }
    }
    for (FrameRun& run : runs_) {
      const std::string_view suffix = find_tag_suffix(run.prefix);
      // A run that is longer than the tag is a source file with the same name.
      if (suffix.empty() || (!has_default_names_ && run.numbers.size() > get_first_tag(suffix).get_frame_count()))
        continue;
      run.tag_name = suffix;
      runs_by_tag_name_[suffix].push_back(&run);
    }
  }

  /// Returns the maximum number of runs that one tag can refer to.
  std::size_t count_sources() const {
    if (uses_export_indices() || has_one_run_per_tag()) return 0;
    std::size_t count = runs_by_tag_name_.empty() ? runs_.size() : 1;
    for (const auto& runs : std::views::values(runs_by_tag_name_)) count = std::max(count, runs.size());
    return count;
  }

  /// Whether `from` and `to` are already indices of exported frames.
  bool uses_export_indices() const {
    if (std::cmp_greater_equal(last_tagged_frame_, sheet_.frames.size())) return false;
    if (!runs_by_tag_name_.empty()) {
      return std::ranges::all_of(runs_, [&](const FrameRun& run) {
        if (run.tag_name.empty()) return true;
        const std::vector<std::size_t>& indices = tags_by_name_.at(run.tag_name);
        const SourceTag& tag = tags_[indices.front()];
        return indices.size() == 1 && std::cmp_greater_equal(run.first_index, tag.from) &&
               std::cmp_less_equal(run.first_index + run.numbers.size() - 1, tag.to);
      });
    }
    if (runs_.size() == 1)
      return adjusts_tag_ranges(sheet_.version) ||
             (!has_default_names_ && !runs_.front().has_gaps() && !has_unknown_start());
    // Custom names can split one source into runs; its tags then extend past every run.
    return !has_default_names_ && !has_one_run_per_tag() && std::ranges::all_of(runs_, [&](const FrameRun& run) {
      return std::cmp_less_equal(run.numbers.size(), last_tagged_frame_);
    });
  }

  /// Detects `--split-tags` with a name format that omits `{tag}`.
  bool has_one_run_per_tag() const {
    return std::ranges::equal(tags_, runs_, [&](const SourceTag& tag, const FrameRun& run) {
      return run.prefix == runs_.front().prefix && run.numbers.size() == tag.get_frame_count();
    });
  }

  /// Handles `--split-tags` and `--tag`, where the frame names contain the tag name.
  void resolve_by_name(std::size_t tag_index) {
    const SourceTag& tag = tags_[tag_index];
    const auto entry = runs_by_tag_name_.find(tag.name);
    if (entry == runs_by_tag_name_.end()) return resolve_nested_tag(tag);
    const std::vector<const FrameRun*>& runs = entry->second;
    // Without `--split-tags`, a custom format names each frame after its innermost tag only.
    if (!has_default_names_ && runs.front()->numbers.size() < tag.get_frame_count() && tag_index + 1 < tags_.size() &&
        tags_[tag_index + 1].from > tag.from && tags_[tag_index + 1].from <= tag.to)
      return add_undetermined_error(tag, tag.name);
    if (runs.size() == 1) return add_run(tag, tag.name, *runs.front());

    const std::vector<std::size_t>& same_name_indices = tags_by_name_.at(tag.name);
    if (same_name_indices.size() == runs.size() && !sheet_.has_sorted_keys) {
      const FrameRun& run = *runs[std::ranges::lower_bound(same_name_indices, tag_index) - same_name_indices.begin()];
      add_run(tag, qualify_name(tag, run), run);
    } else {
      for (const FrameRun* run : runs) add_run(tag, qualify_name(tag, *run), *run);
    }
    add_ambiguity_error(tag, *runs.front());
  }

  /// Resolves a tag that has no frames under its own name, but may lie within the only exported tag.
  void resolve_nested_tag(const SourceTag& tag) {
    if (runs_.size() == 1) {
      const SourceTag& outer_tag = get_first_tag(runs_.front().tag_name);
      if (tag.from >= outer_tag.from && tag.to <= outer_tag.to) {
        const std::int64_t first_number =
            runs_.front().numbers.size() == outer_tag.get_frame_count() ? runs_.front().numbers.front() : 0;
        return add_numbered_frames(tag, tag.name, runs_.front(), first_number - outer_tag.from);
      }
    }
    add_range(tag, tag.name, 0, 0);
  }

  /// Detects `--frame-range`, which numbers its frames from an unknown source frame. Omitted trailing frames are
  /// indistinguishable from that.
  bool has_unknown_start() const {
    return std::ranges::all_of(runs_, [&](const FrameRun& run) {
      return run.numbers.front() <= (has_default_names_ ? 0 : 1) && !run.has_gaps() &&
             get_last_source_frame() >= std::ssize(run.numbers);
    });
  }

  int get_last_source_frame() const { return std::max(last_tagged_frame_, sheet_.last_source_frame); }

  void resolve_by_number() {
    const bool is_start_unknown = has_unknown_start();
    const std::vector<std::size_t> run_indices = assign_tags_to_files();
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      const SourceTag& tag = tags_[i];
      const auto add_frames = [&](std::string_view name, const FrameRun& run) {
        if (!is_start_unknown) return add_numbered_frames(tag, name, run, infer_first_number(run));
        tag.from == 0 && tag.to == get_last_source_frame() ? add_run(tag, name, run)
                                                           : add_undetermined_error(tag, name);
      };
      const std::span<const FrameRun> candidates =
          run_indices.empty() ? std::span(runs_) : std::span(runs_).subspan(run_indices[i], 1);
      if (runs_.size() == 1) {
        add_frames(tag.name, runs_.front());
        continue;
      }
      for (const FrameRun& run : candidates) add_frames(qualify_name(tag, run), run);
      if (candidates.size() == 1 && tags_by_name_.at(tag.name).size() == 1) {
        add_frames(tag.name, candidates.front());
      } else {
        add_ambiguity_error(tag, candidates.front());
      }
    }
  }

  /// Returns each tag's run index, or an empty vector if the assignment is ambiguous. Aseprite lists tags file by file,
  /// each file's by ascending `from` and then descending `to`, so a break in that order starts a file.
  std::vector<std::size_t> assign_tags_to_files() const {
    const auto is_layer = [](const FrameRun& run) { return run.prefix.ends_with(')'); };
    if (sheet_.has_sorted_keys || std::ranges::any_of(runs_, is_layer)) return {};
    std::vector<std::size_t> run_indices;
    std::size_t run_index = 0;
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      if (i > 0 && std::pair(tags_[i].from, -tags_[i].to) <= std::pair(tags_[i - 1].from, -tags_[i - 1].to))
        ++run_index;
      if (run_index == runs_.size() || tags_[i].from > runs_[run_index].numbers.back()) return {};
      run_indices.push_back(run_index);
    }
    if (run_index + 1 != runs_.size()) return {};
    return run_indices;
  }

  /// Returns the number of source frame 0: 1 for a `{frame1}` format, 0 for `{frame}`, or nullopt if both fit.
  std::optional<int> infer_first_number(const FrameRun& run) const {
    if (run.numbers.front() == 0 || last_tagged_frame_ >= run.numbers.back()) return 0;
    const bool fits_frame1 = run.numbers.front() == 1 && !run.has_gaps();
    if (!has_default_names_) return fits_frame1 ? std::optional(1) : std::nullopt;
    return fits_frame1 && last_tagged_frame_ + 1 == run.numbers.back() ? std::nullopt : std::optional(0);
  }

  static std::string qualify_name(const SourceTag& tag, const FrameRun& run) {
    return std::format("{}/{}", run.get_source_name().substr(0, kMaxMatchedTagNameLength),
                       tag.name.substr(0, kMaxMatchedTagNameLength));
  }

  /// Adds the frames of `run` whose number is a source frame of `tag` plus `number_offset`.
  void add_numbered_frames(const SourceTag& tag, std::string_view name, const FrameRun& run,
                           std::optional<std::int64_t> number_offset) {
    if (!number_offset) return add_undetermined_error(tag, name);
    const auto first = std::ranges::lower_bound(run.numbers, tag.from + *number_offset);
    const auto last = std::ranges::upper_bound(run.numbers, tag.to + *number_offset);
    add_range(tag, name, run.first_index + (first - run.numbers.begin()), last - first);
  }

  void add_run(const SourceTag& tag, std::string_view name, const FrameRun& run) {
    add_range(tag, name, run.first_index, run.numbers.size());
  }

  void add_range(const SourceTag& tag, std::string_view name, std::size_t first_index, std::size_t frame_count) {
    assert(first_index + frame_count <= sheet_.frames.size());
    if (frame_count == 0) return add_error(tag, name, "has no frames in this export", "export the tag's frames too");
    resolved_tags_.push_back({tag.field, std::string(name), first_index, frame_count, std::nullopt});
  }

  void add_ambiguity_error(const SourceTag& tag, const FrameRun& example) {
    add_error(tag, tag.name, "can refer to several source files or layers in this sheet",
              "prefix the tag with its source, as in " + quote_text(qualify_name(tag, example)));
  }

  void add_undetermined_error(const SourceTag& tag, std::string_view name) {
    add_error(tag, name,
              std::format("covers source frames {} to {}, which the frame names of this export do not identify",
                          tag.from, tag.to),
              "use the default --filename-format, and either --split-tags or neither --ignore-empty nor --frame-range");
  }

  void add_error(const SourceTag& tag, std::string_view name, std::string_view reason, std::string fix) {
    Diagnostic error{.message = std::format("tag {} {}", quote_text(name), reason), .fix = std::move(fix)};
    resolved_tags_.push_back({tag.field, std::string(name), 0, 0, std::move(error)});
  }

  const AsepriteExport& sheet_;
  bool has_default_names_;
  int last_tagged_frame_ = 0;
  std::vector<SourceTag> tags_;
  std::vector<FrameRun> runs_;
  std::map<std::string_view, std::vector<std::size_t>> tags_by_name_;
  std::map<std::string_view, std::vector<const FrameRun*>> runs_by_tag_name_;
  std::vector<ResolvedTag> resolved_tags_;
};

}  // namespace

std::vector<ResolvedTag> resolve_aseprite_tags(const io::JsonField& tags, const AsepriteExport& sheet) {
  return TagResolver(tags, sheet).resolve_tags();
}

}  // namespace kadr::sprite_sheet

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <format>
#include <ranges>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/interrupt.h"
#include "output/output_job.h"
#include "output/png_output.h"

namespace kadr::output {
namespace {

using image::PngKind, image::PngMetadata, image::read_png_metadata;

/// Whether one file name can be `first_frame` of one pattern and `second_frame` of another, whose prefix or
/// suffix has more digits.
bool can_share_file_name(int first_frame, int second_frame) {
  return std::to_string(std::max(first_frame, second_frame))
      .contains(std::to_string(std::min(first_frame, second_frame)));
}

/// The files that match the job's pattern, except for the frames and temporary files of other shards. A match need not
/// belong to the sequence: walk20000.png is frame 20000 of walk####.png or frame 0 of walk2####.png, and the frame
/// number embedded in the file decides which.
class SequenceScan {
 public:
  explicit SequenceScan(const OutputJob& job) : job_(job) {
    const auto [first_frame, last_frame] = job.frames;
    int max_frame = last_frame;
    DirectoryCache::Query query{directory_, pattern_.prefix, pattern_.suffix};
    query.max_listing_size += job.frames.get_frame_count();
    const bool is_current = job.directory_cache.visit_matches(query, [&](const DirectoryCache::Entry& entry) {
      const auto frame = pattern_.parse_frame_number(entry.name);
      if (!frame) return;
      const bool is_in_range = *frame >= first_frame && *frame <= last_frame;
      if (!is_in_range && *frame < job.scene.get_frame_count()) return;
      max_frame = std::max(max_frame, *frame);
      if (!entry.temporary_name.empty()) {
        temporary_files_.push_back(directory_ / entry.temporary_name);
      } else {
        (is_in_range ? existing_frames_ : frames_past_end_).push_back(*frame);
      }
    });
    // Any frame's file may have been created since a cached listing.
    if (!is_current) existing_frames_.assign_range(std::views::iota(first_frame, last_frame + 1));
    std::ranges::sort(existing_frames_);
    std::ranges::sort(frames_past_end_);
    find_other_width_sequences(std::ssize(std::to_string(max_frame)));
  }

  const std::vector<std::filesystem::path>& get_temporary_files() const { return temporary_files_; }

  /// Throws unless the policy allows writing every frame. A frame of another sequence needs --force.
  void require_writable() const {
    for (const int frame : existing_frames_) {
      job_.policy.require_writable(get_path(frame), [&](const std::filesystem::path& file) {
        const auto metadata = read_png_metadata(file);
        if (!metadata || (metadata->kind != PngKind::frame && metadata->kind != PngKind::unknown)) return false;
        if (!belongs_to_other_sequence(frame, *metadata)) return true;
        const std::string content =
            metadata->kind == PngKind::frame
                ? std::format("is frame {} of another sequence, or a still image or a renamed frame", metadata->frame)
                : "file of kadr 0.2.0 may be frame 0 of another sequence";
        throw Error({.file = get_path(frame),
                     .message = std::format("this {}, and frame {} of {} would overwrite it", content, frame,
                                            quote_text(pattern_.format_pattern())),
                     .fix = "choose another output path, or pass --force to overwrite it"});
      });
    }
  }

  /// The removable frames of the sequence that are numbered past the scene's end, in ascending order.
  std::vector<int> find_stale_frames() const {
    std::vector<int> stale_frames;
    for (const int frame : frames_past_end_) {
      const auto belongs_to_sequence = [&](const std::filesystem::path& file) {
        const auto metadata = read_png_metadata(file);
        if (!metadata) return false;
        const auto previous = read_png_metadata(get_path(frame - 1));
        const bool is_first = frame == job_.scene.get_frame_count() && previous;
        if (metadata->kind == PngKind::unknown) {
          // Frames of kadr 0.2.0 have no embedded number, so they must continue the sequence without a gap.
          if (previous != metadata) return is_first && !can_start_other_sequence(frame);
          return is_first || (!stale_frames.empty() && stale_frames.back() == frame - 1);
        }
        if (metadata->kind != PngKind::frame) return false;
        // A renamed frame of this scene is stale too, unless it can belong to a second pattern.
        if (metadata->frame != frame)
          return is_first && metadata->fingerprint == fingerprint_ && !can_share_file_name(frame, metadata->frame);
        return (is_first || has_adjacent_frame(directory_, pattern_, *metadata)) &&
               !is_shared_with_other_width(frame, metadata->fingerprint);
      };
      if (job_.policy.is_removable(get_path(frame), belongs_to_sequence)) stale_frames.push_back(frame);
    }
    return stale_frames;
  }

 private:
  std::filesystem::path get_path(int frame) const { return job_.destination.get_frame_path(frame); }

  void find_other_width_sequences(std::ptrdiff_t max_digit_count) {
    if (max_digit_count < pattern_.min_digit_count) return;  // A zero-padded name fits only one width.
    for (int digit_count = 1; digit_count <= max_digit_count; ++digit_count) {
      const FrameNamePattern other_pattern{pattern_.prefix, digit_count, pattern_.suffix};
      if (other_pattern.format_name(0) == pattern_.format_name(0)) continue;
      const auto metadata = read_png_metadata(directory_ / other_pattern.format_name(0));
      if (metadata && metadata->kind == PngKind::frame && metadata->frame == 0)
        other_width_sequences_.emplace_back(other_pattern, metadata->fingerprint);
    }
  }

  bool is_shared_with_other_width(int frame, const Fingerprint& fingerprint) const {
    return std::ranges::any_of(other_width_sequences_, [&](const auto& sequence) {
      return sequence.second == fingerprint && sequence.first.format_name(frame) == pattern_.format_name(frame);
    });
  }

  /// Whether the name of `frame` is plausible as frame 0 of a longer prefix, as walk10.png is for walk1#.png.
  bool can_start_other_sequence(int frame) const {
    return frame > 0 && frame % 10 == 0 && std::ssize(std::to_string(frame)) >= pattern_.min_digit_count &&
           pattern_ != FrameNamePattern{};
  }

  bool belongs_to_other_sequence(int frame, const PngMetadata& metadata) const {
    if (metadata.kind == PngKind::unknown) {
      if (!can_start_other_sequence(frame)) return false;
      const auto previous = read_png_metadata(get_path(frame - 1));
      // The previous shard may have replaced its frames already.
      return previous != metadata && (frame != job_.frames.first || previous != job_.make_frame_metadata(frame - 1));
    }
    if (metadata.fingerprint != fingerprint_)
      return metadata.frame != frame || is_shared_with_other_width(frame, metadata.fingerprint);
    if (metadata.frame == frame) return false;
    // A frame of this scene under another number was renamed, unless the next file continues its numbering:
    // then it is the same scene under a second pattern.
    return can_share_file_name(frame, metadata.frame) &&
           read_png_metadata(get_path(frame + 1)) == job_.make_frame_metadata(metadata.frame + 1);
  }

  const OutputJob& job_;
  const std::filesystem::path& directory_ = job_.destination.directory;
  const FrameNamePattern& pattern_ = job_.destination.pattern;
  Fingerprint fingerprint_ = job_.png_source.get_fingerprint();
  std::vector<int> existing_frames_;  ///< Within the job's range.
  std::vector<int> frames_past_end_;
  std::vector<std::filesystem::path> temporary_files_;
  /// Sequences in the directory whose patterns differ only in width, as walk#.png and walk###.png do.
  std::vector<std::pair<FrameNamePattern, Fingerprint>> other_width_sequences_;
};

}  // namespace

FrameCounts write_image_sequence(const OutputJob& job) {
  const SequenceScan scan(job);
  scan.require_writable();
  const std::vector<int> stale_frames = job.handles_stale_files() ? scan.find_stale_frames() : std::vector<int>();

  const InterruptDeferralGuard interrupt_guard;  // Lets the progress task end before an interrupt exits.
  for (const std::filesystem::path& file : scan.get_temporary_files()) io::remove_file_if_exists(file);

  std::atomic<int> kept_count = 0;
  const ProgressScope progress = job.begin_progress();
  render::for_each_frame<PngFrameSource::Context>(job.frames, [&](int frame, PngFrameSource::Context& context) {
    const std::filesystem::path file = job.destination.get_frame_path(frame);
    if (job.options.resume && is_frame_up_to_date(file, job.make_frame_metadata(frame))) {
      ++kept_count;
    } else {
      write_frame(file, job.png_source.encode_png(frame, context), job.make_frame_metadata(frame),
                  io::ReplaceMode::exchange);
    }
    progress.count_frame();
  });

  // Removal comes last, so that a failed run removes nothing.
  FrameCounts counts{.written_count = job.frames.get_frame_count() - kept_count, .kept_count = kept_count};
  for (const int frame : stale_frames)
    counts.removed_count +=
        job.policy.remove_output(job.destination.get_frame_path(frame), make_png_recognizer(PngKind::frame)) ? 1 : 0;
  return counts;
}

std::vector<int> find_invalid_sequence_frames(const OutputJob& job) {
  const FrameRange frames = job.frames;
  std::vector<std::uint8_t> is_valid(frames.get_frame_count());
  const ProgressScope progress = job.begin_progress();
  render::for_each_frame(frames, [&](int frame) {
    const std::filesystem::path file = job.destination.get_frame_path(frame);
    is_valid[frame - frames.first] = is_frame_up_to_date(file, job.make_frame_metadata(frame));
    progress.count_frame();
  });

  std::vector<int> invalid_frames;
  for (int frame = frames.first; frame <= frames.last; ++frame) {
    if (is_valid[frame - frames.first] == 0) invalid_frames.push_back(frame);
  }
  if (job.handles_stale_files()) invalid_frames.append_range(SequenceScan(job).find_stale_frames());
  return invalid_frames;
}

}  // namespace kadr::output

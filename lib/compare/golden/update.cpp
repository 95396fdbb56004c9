#include <unistd.h>

#include <algorithm>
#include <format>
#include <list>
#include <mutex>
#include <ranges>
#include <set>
#include <vector>

#include "compare/golden/canvas.h"
#include "compare/golden/golden.h"
#include "compare/golden/golden_set.h"
#include "compare/golden/references.h"
#include "compare/sequences.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "io/atomic_file_writer.h"
#include "output/frame_name_pattern.h"
#include "output/png_frame_source.h"
#include "output/png_output.h"
#include "render/schedule.h"

namespace kadr::compare {
namespace {

/// New goldens in temporary files. Without `commit_files`, the destructor removes them and their new directories.
class GoldenTransaction {
 public:
  GoldenTransaction() = default;
  GoldenTransaction(const GoldenTransaction&) = delete;
  GoldenTransaction& operator=(const GoldenTransaction&) = delete;
  ~GoldenTransaction() {
    writers_.clear();
    for (const std::filesystem::path& directory : new_directories_) ::rmdir(directory.c_str());
  }

  void create_directory(const std::filesystem::path& directory) {
    std::error_code error;
    const auto position = new_directories_.begin();
    for (auto path = directory; !path.empty() && !exists(path, error) && !error; path = path.parent_path())
      new_directories_.insert(position, path);
    io::ensure_directory(directory);
  }

  /// Thread-safe.
  void stage_file(const std::filesystem::path& file, ByteSpan content) {
    io::AtomicFileWriter writer(file);
    writer.write_bytes(content);
    writer.close_descriptor();
    const std::scoped_lock lock(mutex_);
    writers_.push_back(std::move(writer));
  }

  void commit_files() { io::commit_durably(writers_); }

 private:
  InterruptDeferralGuard interrupt_guard_;            ///< Defers termination until the destructor has run.
  std::list<std::filesystem::path> new_directories_;  ///< Each precedes its parent.
  std::mutex mutex_;
  std::vector<io::AtomicFileWriter> writers_;
};

class GoldenUpdater {
 public:
  GoldenUpdater(const GoldenOptions& golden_options, const UpdateOptions& options)
      : options_(options), goldens_(golden_options), policy_(options.force), result_{.is_dry_run = options.dry_run} {}

  UpdateResult run_update() && {
    try {
      prepare_changes();
      transaction_.commit_files();
    } catch (const InterruptedException&) {
      throw InterruptedException(escape_control_characters(goldens_.get_path("").string()) +
                                 ": interrupted (no golden was changed)");
    }
    remove_orphans();
    for (auto* names :
         {&result_.added_names, &result_.changed_names, &result_.removed_names, &result_.remaining_orphans})
      std::ranges::sort(*names, is_before_in_sequence_order);
    return std::move(result_);
  }

 private:
  /// Stages the new goldens, and throws unless every replacement and removal is permitted.
  void prepare_changes() {
    try {
      for (const SceneFile& file : goldens_.get_selected_files()) {
        for (scene::Scene& scene : goldens_.load_scenes(file)) stage_scene(scene);
      }
      for (const std::string& name : goldens_.find_orphan_images())
        (is_removable(name) ? result_.removed_names : result_.remaining_orphans).push_back(name);
      if (!result_.changed_names.empty() || !result_.removed_names.empty())
        policy_.add_inputs(goldens_.find_all_inputs());
      for (const std::string& name : result_.removed_names) {
        goldens_.require_deleted_scene(name);
        require_unreferenced(goldens_.get_path(name), "remove");
      }
      for (const std::string& name : result_.changed_names) require_unreferenced(goldens_.get_path(name), "replace");
      for (const auto* names : {&result_.changed_names, &result_.added_names}) {
        for (const std::string& name : *names) policy_.require_writable(goldens_.get_path(name), is_golden_);
      }
      throw_if_interrupted();
    } catch (const Error& error) {
      Diagnostic diagnostic = error.get_diagnostic();
      diagnostic.message += " (no golden was changed)";
      throw Error(std::move(diagnostic));
    }
  }

  void require_unreferenced(const std::filesystem::path& golden_file, std::string_view action) const {
    if (!policy_.is_input(golden_file)) return;
    const std::vector<SceneFile>& files = goldens_.get_all_files();
    const auto referrer = std::ranges::find_if(files, [&](const SceneFile& file) {
      return io::OverwritePolicy(false, find_referenced_files({&file.path, 1})).is_input(golden_file);
    });
    throw Error(
        {.file = golden_file,
         .message = std::format("this golden is an input of {}, and the update would {} it",
                                referrer == files.end() ? "a scene" : quote_text(referrer->path.native()), action),
         .fix = "copy the image out of the golden directory, and make the scene read the copy"});
  }

  void stage_scene(scene::Scene& scene) {
    bool has_same_layout = true;
    if (scene.is_baked()) {
      const GoldenCanvas canvas = apply_golden_canvas(scene, goldens_.get_path(scene.name));
      has_same_layout = canvas.stored_layout && !canvas.is_exceeded();
      if (canvas.is_exceeded()) scene.set_canvas_layout(canvas.new_layout);
    }
    policy_.add_inputs(scene.input_paths);
    if (!options_.dry_run) transaction_.create_directory(goldens_.get_path(scene.name));
    const render::Renderer renderer(scene);
    const output::PngFrameSource png_source(renderer, output::Compression::small);
    const std::vector<GoldenFrame> frames = goldens_.register_frames(scene);
    std::vector<std::uint8_t> unchanged_flags(frames.size());
    const ProgressScope progress(options_.progress, scene.name, frames.size());
    const FrameRange indices{0, static_cast<int>(frames.size()) - 1};
    render::for_each_frame<output::PngFrameSource::Context>(indices, [&](int index, auto& context) {
      const GoldenFrame& frame = frames[index];
      const FramePair pair = goldens_.make_frame_pair(frame, renderer, context.render);
      if (has_same_layout && frame.has_file &&
          comparator_.compare_pair(pair, comparator_contexts_.get_context()).status == ComparisonStatus::same) {
        unchanged_flags[index] = 1;
      } else if (!options_.dry_run) {
        Bytes png = image::add_png_kind(png_source.encode_png(frame.number, context), image::PngKind::golden);
        if (scene.is_baked()) png = add_layout_chunk(png, scene.get_canvas_layout());
        transaction_.stage_file(goldens_.get_path(frame.name), png);
      }
      progress.count_frame();
    });
    for (const auto& [frame, is_unchanged] : std::views::zip(frames, unchanged_flags)) {
      result_.unchanged_count += is_unchanged;
      if (is_unchanged == 0) (frame.has_file ? result_.changed_names : result_.added_names).push_back(frame.name);
    }
  }

  /// Whether `name` is a golden that kadr wrote and named, and none of its parent directories is a symbolic link.
  bool is_removable(const std::filesystem::path& name) const {
    if (!name.has_parent_path() || !output::FrameNamePattern().parse_frame_number(name.filename().native()))
      return false;
    for (auto directory = name.parent_path(); !directory.empty(); directory = directory.parent_path()) {
      if (is_symlink(goldens_.get_path(directory))) return false;
    }
    return io::is_regular_file_nofollow(goldens_.get_path(name)) && is_golden_(goldens_.get_path(name));
  }

  void remove_orphans() {
    std::set<std::filesystem::path> removed_files;
    for (const std::string& name : result_.removed_names) removed_files.insert(goldens_.get_path(name));
    for (const std::string& name : goldens_.get_listing().temporary_files) {
      if (goldens_.is_selected(name)) removed_files.insert(goldens_.get_path(name));
    }
    const auto is_kadr_output = [&](const std::filesystem::path& file) {
      return io::AtomicFileWriter::parse_final_path(file).has_value() || is_golden_(file);
    };
    for (const std::filesystem::path& file : removed_files) {
      if (!options_.dry_run) policy_.remove_output(file, is_kadr_output);
    }
    for (const std::string& name : goldens_.find_orphan_directories()) {
      const bool is_removed = prune_directory(goldens_.get_path(name), removed_files);
      (is_removed ? result_.removed_names : result_.remaining_orphans).push_back(name + '/');
    }
  }

  /// Recursively removes directories that are empty without `removed_files`. Returns whether `directory` is one.
  bool prune_directory(const std::filesystem::path& directory,
                       const std::set<std::filesystem::path>& removed_files) const {
    if (!is_directory(symlink_status(directory))) return false;
    bool is_empty = true;
    for (const std::filesystem::path& entry : open_directory(directory))
      is_empty &= removed_files.contains(entry) || prune_directory(entry, removed_files);
    if (is_empty && !options_.dry_run && ::rmdir(directory.c_str()) != 0) throw make_system_error(directory, "remove");
    return is_empty;
  }

  UpdateOptions options_;
  GoldenSet goldens_;
  const FrameComparator comparator_{MatchRules{}};
  render::WorkerContexts<FrameComparator::Context> comparator_contexts_;
  const io::OutputRecognizer is_golden_ = output::make_png_recognizer(image::PngKind::golden);
  io::OverwritePolicy policy_;
  GoldenTransaction transaction_;
  UpdateResult result_;
};

}  // namespace

UpdateResult update_goldens(const GoldenOptions& golden_options, const UpdateOptions& update_options) {
  return GoldenUpdater(golden_options, update_options).run_update();
}

}  // namespace kadr::compare

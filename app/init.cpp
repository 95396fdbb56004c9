#include <filesystem>
#include <memory>
#include <print>
#include <span>
#include <vector>

#include "commands.h"
#include "core/embedded_file.h"
#include "core/error.h"
#include "core/text.h"
#include "io/atomic_file_writer.h"
#include "io/overwrite_policy.h"

namespace kadr::app {

std::span<const EmbeddedFile> get_starter_files();

namespace {

constexpr std::string_view kStarterSceneName = "scene.json";

/// Unless `force`, throws before writing any file if one exists with different content.
void write_starter_files(const std::filesystem::path& directory, bool force) {
  const io::OverwritePolicy policy(force);
  std::vector<std::pair<std::filesystem::path, std::string_view>> pending_files;
  for (const EmbeddedFile& file : get_starter_files()) {
    const std::filesystem::path path = directory / (file.name == "starter.json" ? kStarterSceneName : file.name);
    const auto is_unedited = [&](const auto& existing_file) { return io::has_content(existing_file, file.content); };
    if (is_unedited(path)) continue;
    policy.require_writable(path, is_unedited);
    pending_files.emplace_back(path, file.content);
  }
  for (const auto& [path, content] : pending_files) io::ensure_directory(path.parent_path());
  for (const auto& [path, content] : pending_files) io::write_file(path, view_as_bytes(content));
}

}  // namespace

void add_init_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("init", "Write a starter scene with its rig and images");
  const auto directory = std::make_shared<std::string>();
  command.add_option("DIR", *directory, "The output directory, which is created if necessary")->required();
  const auto force = std::make_shared<bool>(false);
  command.add_flag("--force", *force, "Overwrite files that differ from the starter's");
  command.callback([directory, force] {
    write_starter_files(*directory, *force);
    const std::string scene_file = std::filesystem::path(*directory) / kStarterSceneName;
    std::print("The starter scene is ready. Next:\n  kadr render {} -o out\n",
               escape_control_characters(quote_shell_argument(scene_file)));
  });
  command.footer(R"(Example:
  kadr init demo && kadr render demo/scene.json -o out

Without --force, nothing is written if any of the files exists with different content.)");
}

}  // namespace kadr::app

#pragma once

#include <algorithm>
#include <format>
#include <map>
#include <string>
#include <vector>

#include "command_fixture.h"

namespace kadr::app {

/// A temporary directory with scene.json: a translucent, patterned sprite that crosses a 48x32 canvas in frames 0
/// to 11.
class RenderFixture : public CommandFixture {
 protected:
  using FileContents = std::map<std::string, std::string>;

  RenderFixture() {
    write_sprite_image(0);
    write_scene("scene.json", 11);
  }

  void write_sprite_image(std::uint8_t blue) const {
    image::RgbaImage sprite({16, 16});
    for (int i = 0; i < 256; ++i) {
      const auto level = static_cast<std::uint8_t>(i);
      sprite.get_pixels()[i] = {level, static_cast<std::uint8_t>(i * i), blue, static_cast<std::uint8_t>(level | 128)};
    }
    directory.write_file("sprite.png", sprite);
  }

  /// Each JSON member in `extra_members` is followed by a comma.
  void write_scene(const std::string& name, int last_frame,
                   std::string_view extra_members = R"("size": [48, 32],)") const {
    directory.write_file(name, std::format(R"({{{} "last_frame": {}, "layers": [{{"sprite": "{}",
        "position": {{"from": [0, 3], "to": [30, 11]}}}}]}})",
                                           extra_members, last_frame, (directory / "sprite.png").string()));
  }

  ChildProcess start_render(Arguments arguments, ProcessOptions process_options = {}) const {
    arguments.insert(arguments.begin(), "render");
    process_options.working_directory = directory.get_path();
    return ChildProcess(arguments, process_options);
  }

  ProcessResult run_render(const Arguments& arguments, const ProcessOptions& process_options = {}) const {
    return start_render(arguments, process_options).wait_for_exit();
  }

  /// Expects exit status 0. Returns standard output.
  std::string expect_render_success(const Arguments& arguments) const {
    const ProcessResult result = run_render(arguments);
    EXPECT_EQ(result.exit_status, 0) << result;
    return result.stdout_text;
  }

  /// Expects exit status 2. Returns standard error.
  std::string expect_render_failure(const Arguments& arguments, const ProcessOptions& process_options = {}) const {
    const ProcessResult result = run_render(arguments, process_options);
    EXPECT_EQ(result.exit_status, 2) << result;
    return result.stderr_text;
  }

  /// The sorted names in `subdirectory`, including hidden ones. Empty if it does not exist.
  std::vector<std::string> list_file_names(const std::filesystem::path& subdirectory) const {
    std::vector<std::string> file_names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(directory / subdirectory, error)) {
      file_names.push_back(entry.path().filename());
    }
    std::ranges::sort(file_names);
    return file_names;
  }

  FileContents read_all_files(const std::filesystem::path& subdirectory) const {
    FileContents contents;
    for (const std::string& name : list_file_names(subdirectory)) contents[name] = read_text(subdirectory / name);
    return contents;
  }
};

}  // namespace kadr::app

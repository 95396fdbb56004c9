#pragma once

#include <gmock/gmock.h>

#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compare/golden/golden.h"
#include "support/temporary_directory.h"

namespace kadr::compare {

/// A temporary project with scenes/ and golden/.
class GoldenProject : public testing::Test {
 protected:
  GoldenProject() { directory.write_file("scenes/assets/dot.png", image::RgbaImage({1, 1}, {255, 0, 0, 255})); }

  /// Writes a scene of 2x2 pixels, filled with `background`.
  void write_scene(const std::string& name, int last_frame = 0, std::string_view background = "#ff0000") const {
    directory.write_file(
        "scenes/" + name + ".json",
        std::format(R"({{"size": [2, 2], "last_frame": {}, "background": "{}"}})", last_frame, background));
  }

  /// Writes the bake file `name`, for a rig with the animations "idle" and `second_animation`.
  void write_bake_file(const std::string& name, std::string_view second_animation = "run") const {
    directory.write_file("scenes/assets/rig.atlas", "dot.png\nsize: 1, 1\ndot\nbounds: 0, 0, 1, 1\n");
    const std::string rig = std::format(R"({{"skeleton": {{"spine": "4.2.00"}},
        "bones": [{{"name": "root"}}], "slots": [{{"name": "s", "bone": "root", "attachment": "dot"}}],
        "skins": [{{"name": "default", "attachments": {{"s": {{"dot": {{"width": 2, "height": 2}}}}}}}}],
        "animations": {{"idle": {{}}, "{}": {{}}}}}})",
                                        second_animation);
    const std::filesystem::path rig_file = directory.write_file("scenes/assets/rig.json", rig);
    directory.write_file("scenes/" + name + ".json", std::format(R"({{"rig": "{}"}})", rig_file.native()));
  }

  ComparisonResult run_check(std::vector<std::string> selected_names = {}, const CompareOptions& options = {}) const {
    return check_goldens({directory / "scenes", golden_directory, std::move(selected_names)}, options);
  }
  UpdateResult run_update(std::vector<std::string> selected_names = {}, const UpdateOptions& options = {}) const {
    return update_goldens({directory / "scenes", golden_directory, std::move(selected_names)}, options);
  }

  TemporaryDirectory directory;
  std::filesystem::path golden_directory = directory / "golden";
};

}  // namespace kadr::compare

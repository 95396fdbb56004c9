#pragma once

#include <array>
#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "inspect/inspection.h"
#include "load/load_scene.h"
#include "raster/compositor.h"
#include "support/temporary_directory.h"

namespace kadr::spine {

inline constexpr Rgba kRedTexel{255, 0, 0, 255};
inline constexpr Rgba kGreenTexel{0, 255, 0, 255};
inline constexpr Rgba kBlueTexel{0, 0, 255, 255};
inline constexpr Rgba kWhiteTexel{255, 255, 255, 255};

MATCHER_P2(IsNearPoint, x, y, "") { return compute_length(arg - Vec2{1.0 * x, 1.0 * y}) < 1e-6; }

inline image::RgbaImage render_scene(const scene::Scene& scene, int frame) {
  return raster::rasterize_image(scene::build_draw_list(scene, frame), scene.size);
}

/// The JSON sections of a Spine export. By default, a white 4x4 square is centred on bone "b".
struct TestRig {
  std::string version = "4.2.22";
  std::string bones = R"({"name": "root"}, {"name": "b", "parent": "root", "length": 10})";
  std::string slots = R"({"name": "s", "bone": "b", "attachment": "white"})";
  std::string attachments = R"("s": {"white": {"width": 4, "height": 4}})";
  std::string skins;           ///< In addition to the default skin.
  std::string extra_sections;  ///< Additional top-level sections, each followed by a comma.
  std::string animation;
  std::string animations;  ///< In addition to "a".
  /// The page is four 4x4 squares in a row: white, red, green and blue.
  std::string atlas =
      "page.png\nsize: 16, 4\nfilter: Linear, Linear\nwhite\nbounds: 0, 0, 4, 4\n"
      "f01\nbounds: 4, 0, 4, 4\nf02\nbounds: 8, 0, 4, 4\nf03\nbounds: 12, 0, 4, 4\n";
  image::RgbaImage page = make_default_page();
  TemporaryDirectory directory;

  static image::RgbaImage make_default_page() {
    image::RgbaImage page({16, 4});
    for (std::size_t i = 0; i < page.get_pixels().size(); ++i) {
      page.get_pixels()[i] = std::array{kWhiteTexel, kRedTexel, kGreenTexel, kBlueTexel}[i % 16 / 4];
    }
    return page;
  }

  std::filesystem::path write_files() const {
    const auto prefix_comma = [](const std::string& text) { return text.empty() ? text : ", " + text; };
    directory.write_file("page.png", page);
    directory.write_file("hero.atlas", atlas);
    return directory.write_file(
        "hero.json", std::format(R"({{"skeleton": {{"spine": "{}"}}, "bones": [{}], "slots": [{}], {}
                     "skins": [{{"name": "default", "attachments": {{{}}}}}{}], "animations": {{"a": {{{}}}{}}}}})",
                                 version, bones, slots, extra_sections, attachments, prefix_comma(skins), animation,
                                 prefix_comma(animations)));
  }

  /// A 20x20 scene at 10 fps, with the rig's origin at the centre if `is_centred`.
  scene::Scene load_scene(std::string_view layer_keys = R"("play": "a")", bool is_centred = false) const {
    write_files();
    return load::load_scene(
        directory.write_file("scene.json", std::format(R"({{"size": [20, 20], "fps": 10, "last_frame": 40, "layers": [
                                   {{"skeleton": "hero.json", "position": [{0}, {0}], {1}}}]}})",
                                                       is_centred ? 10 : 0, layer_keys)));
  }

  image::RgbaImage render_frame(int frame = 0, std::string_view layer_keys = R"("play": "a")") const {
    return render_scene(load_scene(layer_keys, true), frame);
  }

  std::vector<scene::Scene> bake_scenes(const load::LoadOptions& options = {}) const {
    assets::AssetCache cache;
    return load::load_scenes(write_files(), options, cache);
  }

  std::vector<scene::Scene> load_bake_file(std::string_view keys) const {
    assets::AssetCache cache;
    write_files();
    return load::load_scenes(directory.write_file("bake.json", std::format(R"({{"rig": "hero.json"{}}})", keys)), {},
                             cache);
  }

  std::string capture_load_error() const {
    return capture_error_message([&] { load_scene(); });
  }
};

inline inspect::InspectedLayer inspect_rig(const scene::Scene& scene, int frame) {
  return inspect::inspect_frame(scene, frame).at(0);
}

}  // namespace kadr::spine

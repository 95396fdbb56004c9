#include <format>
#include <string>

#include "command_fixture.h"
#include "image/read_image.h"
#include "support/sanitizer.h"

namespace kadr::app {
namespace {

constexpr int kMemoryLimitMegabytes = 200;

/// Runs commands under a memory limit, on 64 images of 1280 x 720 pixels: 236 MB if all were decoded.
class CelMemory : public CommandFixture {
 protected:
  static constexpr int kImageCount = 64;

  CelMemory() {
    image::RgbaImage image({1280, 720}, {9, 9, 9, 255});
    for (std::uint8_t i = 0; i < kImageCount; ++i) {
      image.get_pixel(0, 0).r = i;
      directory.write_file(std::format("images/{:02}.png", i), image);
    }
  }

  void write_scene(const std::string& layer) const {
    directory.write_file("scenes/a.json",
                         std::format(R"({{"size": [32, 32], "last_frame": {}, "golden": ["0-{}"], "layers": [{}]}})",
                                     kImageCount - 1, kImageCount - 1, layer));
  }

  void expect_success_within_limit(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--jobs", "2"});
    const ProcessResult result = run_kadr(arguments, add_memory_limit({}, kMemoryLimitMegabytes));
    EXPECT_EQ(result.exit_status, 0) << arguments[0] << ": " << result;
  }

  void expect_each_frame_shows_its_image() const {
    expect_success_within_limit({"render", "scenes/a.json", "-o", "out"});
    for (std::uint8_t i = 0; i < kImageCount; ++i) {
      EXPECT_EQ(image::read_image(directory / std::format("out/frame_{:04}.png", i)).get_pixel(0, 0),
                (Rgba{i, 9, 9, 255}));
    }
  }
};

TEST_F(CelMemory, EveryCommandReadsASequenceWithinTheLimit) {
  write_scene(R"({"cels": {"sequence": "../images/##.png"}})");

  expect_each_frame_shows_its_image();
  expect_success_within_limit({"inspect", "scenes/a.json"});
  expect_success_within_limit({"golden", "update"});
  expect_success_within_limit({"golden", "check"});
  expect_success_within_limit({"sheet", "scenes/a.json", "-o", "sheet.png"});
  expect_success_within_limit({"preview", "scenes/a.json", "--count", "64", "-o", "preview.png"});
  expect_success_within_limit({"preview", "scenes/a.json", "--count", "64", "--onion", "-o", "onion.png"});
}

TEST_F(CelMemory, PartWithAListOfColorKeyedFilesRendersWithinTheLimit) {
  std::string cels;
  std::string keyframes;
  for (int i = 0; i < kImageCount; ++i) {
    cels += std::format(R"({}{{"image": "../images/{:02}.png", "color_key": "#ff00ff"}})", i > 0 ? "," : "", i);
    keyframes += std::format(R"({0}{{"frame": {1}, "value": {1}}})", i > 0 ? "," : "", i);
  }
  write_scene(R"({"skeleton": {"bones": [{"name": "root", "angle": 0}], "parts": [{"bone": "root", "cels": [)" + cels +
              R"(], "cel": [)" + keyframes + "]}]}}");

  expect_each_frame_shows_its_image();
}

}  // namespace
}  // namespace kadr::app

#include <string>
#include <utility>

#include "io/files.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::HasSubstr;

const std::string kComposed = "\u00e9";
const std::string kDecomposed = "e\u0301";

scene::Scene load_sprite(const SceneDirectory& directory, const std::string& path) {
  return directory.load_layers(R"({"sprite": ")" + path + R"("})");
}

scene::Scene load_sequence(const SceneDirectory& directory, const std::string& pattern) {
  return directory.load_layers(R"({"cels": {"sequence": ")" + pattern + R"("}})");
}

TEST(PathNormalization, FindsFileAndDirectoryInEitherNormalization) {
  for (const auto& [scene_name, file_name] : {std::pair(kComposed, kDecomposed), std::pair(kDecomposed, kComposed)}) {
    const SceneDirectory directory;
    const auto file = directory.write_file(file_name + "/" + file_name + ".png", image::RgbaImage({2, 2}));
    EXPECT_THAT(load_sprite(directory, scene_name + "/" + scene_name + ".png").input_paths, testing::Contains(file));
  }
}

TEST(PathNormalization, RejectsSeveralMatchesUnlessOneIsExact) {
  const SceneDirectory directory;
  const auto file = directory.write_file(kComposed + kDecomposed + ".png", image::RgbaImage({2, 2}));
  directory.write_file(kDecomposed + kDecomposed + ".png", image::RgbaImage({2, 2}));
  EXPECT_THAT(capture_error_message([&] { load_sprite(directory, kComposed + kComposed + ".png"); }),
              HasSubstr("the path is ambiguous"));
  EXPECT_THAT(load_sprite(directory, file.filename()).input_paths, testing::Contains(file));
}

TEST(PathNormalization, SequenceMatchesFilesInEitherNormalization) {
  for (const std::string& name : {kComposed, kDecomposed}) {
    const SceneDirectory directory;
    const auto first_file = directory.write_file(kDecomposed + "1" + kDecomposed + ".png", image::RgbaImage({2, 2}));
    const auto second_file = directory.write_file(kComposed + "2" + kComposed + ".png", image::RgbaImage({2, 2}));
    EXPECT_THAT(load_sequence(directory, name + "#" + name + ".png").input_paths,
                testing::ElementsAre(directory / "scene.json", first_file, second_file));
  }
}

TEST(PathNormalization, SequenceRejectsSeveralMatchesUnlessOneIsExact) {
  const SceneDirectory directory;
  const auto file = directory.write_file(kComposed + "1" + kDecomposed, image::RgbaImage({2, 2}));
  directory.write_file(kDecomposed + "1" + kDecomposed, image::RgbaImage({2, 2}));
  EXPECT_THAT(capture_error_message([&] { load_sequence(directory, kComposed + "#" + kComposed); }),
              HasSubstr("the path is ambiguous"));
  EXPECT_THAT(load_sequence(directory, kComposed + "#" + kDecomposed).input_paths,
              testing::ElementsAre(directory / "scene.json", file));
}

TEST(PathNormalization, ErrorNamesNormalizationOrCase) {
  const TemporaryDirectory directory;
  directory.write_file(kDecomposed, "");
  EXPECT_THAT(capture_error_message([&] { io::require_file(directory / kComposed); }),
              HasSubstr("differs only in Unicode normalization"));
  EXPECT_THAT(capture_error_message([&] { io::require_file(directory / "\u00c9"); }),
              HasSubstr("differs only in case"));
}

}  // namespace
}  // namespace kadr::load

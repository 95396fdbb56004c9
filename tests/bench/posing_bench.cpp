// Compares evaluation with rasterization, and measures how evaluation scales with bone, keyframe and vertex counts.

#include <format>

#include <benchmark/benchmark.h>

#include "load/load_scene.h"
#include "raster/base_frame.h"
#include "support/temporary_directory.h"

namespace kadr {
namespace {

constexpr int kLastFrame = 240;
constexpr PixelSize kImageSize{1000, 500};

/// Joins `format_item(0)` to `format_item(count - 1)` with commas.
template <typename Formatter>
std::string join_items(int count, const Formatter& format_item) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(i > 0 ? "," : "").append(format_item(i));
  return text;
}

/// A 1080p scene with a mesh skinned to a chain of oscillating bones, four per vertex.
scene::Scene load_banner_scene(int bone_count, int keyframe_count, int vertex_count) {
  constexpr int kRowCount = 50;
  const int column_count = vertex_count / kRowCount;
  const auto format_bone = [&](int i) {
    const auto format_keyframe = [&](int k) {
      return std::format(R"({{"frame": {}, "value": {}, "ease": "inertial"}})",
                         1.0 * kLastFrame * k / (keyframe_count - 1), (k % 2 == 0 ? 20.0 : -20.0) / bone_count);
    };
    return std::format(R"({{"name": "{}", {} "length": {}, "turn": [{}]}})", i,
                       i > 0 ? std::format(R"("parent": "{}",)", i - 1) : "", 1.0 * kImageSize.width / bone_count,
                       join_items(keyframe_count, format_keyframe));
  };
  const auto format_weights = [&](int vertex) {
    const int first_bone = vertex % column_count * (bone_count - 3) / column_count;
    return std::format(R"({{"{}": 1, "{}": 2, "{}": 2, "{}": 1}})", first_bone, first_bone + 1, first_bone + 2,
                       first_bone + 3);
  };
  const TemporaryDirectory directory;
  directory.write_file("image.png", image::RgbaImage(kImageSize, {200, 100, 50, 255}));
  return load::load_scene(directory.write_file(
      "scene.json", std::format(R"({{"size": [1920, 1080], "layers": [{{"position": [460, 540], "skeleton": {{
        "bones": [{}], "parts": [{{"sprite": "image.png", "position": [0, -250], "mesh": {{"grid": [{}, {}]}},
        "weights": [{}]}}]}}}}]}})",
                                join_items(bone_count, format_bone), column_count - 1, kRowCount - 1,
                                join_items(vertex_count, format_weights))));
}

void evaluate_frames(benchmark::State& state, const scene::Scene& scene, int first_frame = 0) {
  int frame = 0;
  while (state.KeepRunning())
    benchmark::DoNotOptimize(scene::build_draw_list(scene, first_frame + frame++ % kLastFrame));
}

scene::Scene load_banner_scene(const benchmark::State& state) {
  return load_banner_scene(static_cast<int>(state.range(0)), static_cast<int>(state.range(1)),
                           static_cast<int>(state.range(2)));
}

void evaluate_skinned_mesh(benchmark::State& state) { evaluate_frames(state, load_banner_scene(state)); }

/// Measures only the rasterization of damage, without evaluation or encoding.
void rasterize_skinned_mesh(benchmark::State& state) {
  const scene::Scene scene = load_banner_scene(state);
  const raster::DrawList draws = scene::build_draw_list(scene, 7);
  const raster::BaseFrame base_frame(std::vector<raster::DrawList>(1), scene.size);
  raster::RasterContext context;
  while (state.KeepRunning()) base_frame.render_bands(draws, context, {1, [](const image::DamagedBand&) {}});
}

void evaluate_root_motion(benchmark::State& state) {
  const TemporaryDirectory directory;
  evaluate_frames(
      state, load::load_scene(directory.write_file("scene.json", R"({"size": [64, 64], "last_frame": 200000, "layers": [
    {"play": "walk", "skeleton": {
      "bones": [{"name": "left", "length": 9, "angle": 0}, {"name": "right", "length": 9, "angle": 0}],
      "animations": {"walk": {"length": 24, "pivot": [{"frame": 0, "value": "left"}, {"frame": 12, "value": "right"}],
        "bones": {"left": {"angle": {"from": -70, "to": -110}}, "right": {"angle": {"from": -110, "to": -70}}}}}}}]})")),
      static_cast<int>(state.range(0)));
}

void evaluate_layers(benchmark::State& state) {
  const TemporaryDirectory directory;
  directory.write_file("image.png", image::RgbaImage({8, 8}, {200, 100, 50, 255}));
  const auto format_layer = [](int i) {
    return std::format(R"({{"sprite": "image.png", "position": {{"from": [0, {}], "to": [1900, 0]}}}})", i % 1000);
  };
  evaluate_frames(
      state, load::load_scene(directory.write_file(
                 "scene.json", std::format(R"({{"size": [1920, 1080], "last_frame": {}, "layers": [{}]}})", kLastFrame,
                                           join_items(static_cast<int>(state.range(0)), format_layer)))));
}

const std::vector<std::string> kSizeNames{"bones", "keys", "vertices"};

BENCHMARK(rasterize_skinned_mesh)->ArgNames(kSizeNames)->Args({100, 10, 5000});
BENCHMARK(evaluate_skinned_mesh)
    ->ArgNames(kSizeNames)
    ->Args({100, 10, 5000})
    ->Args({1000, 10, 5000})
    ->Args({100, 100, 5000})
    ->Args({100, 10, 50'000});
BENCHMARK(evaluate_root_motion)->ArgName("frame")->Arg(1)->Arg(100'000);
BENCHMARK(evaluate_layers)->Arg(1000)->Arg(10'000);

}  // namespace
}  // namespace kadr

BENCHMARK_MAIN();

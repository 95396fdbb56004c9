// libFuzzer's entry points and one target for each input format. scripts/fuzz selects one with KADR_FUZZ_TARGET.

#include <libdeflate.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <print>
#include <string>

#include "core/parallel.h"
#include "image/png_chunks.h"
#include "image/read_image.h"
#include "json_mutator.h"
#include "load/load_scene.h"
#include "output/png_frame_source.h"
#include "support/paths.h"
#include "support/random_generator.h"
#include "support/temporary_directory.h"

namespace kadr {
namespace {

/// Contains the files that seeds reference: the example scenes' assets, an image, and one valid seed of each format.
const TemporaryDirectory& get_fixture_directory() {
  static const auto fixture_directory = [] {
    auto directory = std::make_unique<TemporaryDirectory>();
    const std::filesystem::path source_directory = get_source_directory();
    for (const char* name : {"art", "rigs", "speech"})
      create_directory_symlink(source_directory / "scenes" / name, *directory / name);
    for (const char* seed : {"spine/rig.json", "atlas/rig.atlas", "sheet/sheet.json", "cues/cues.tsv"}) {
      const std::filesystem::path file = source_directory / "tests/fuzz/seeds" / seed;
      copy_file(file, *directory / file.filename());
    }
    RandomGenerator random(1);
    directory->write_file("page.png", generate_random_image(random, {32, 32}, /*is_opaque=*/false));
    return directory;
  }();
  return *fixture_directory;
}

/// Aborts unless the PNG of each scene's middle frame, cropped to 96x64, decodes to the rendered pixels.
void check_frame_round_trip(const std::filesystem::path& file, const load::LoadOptions& options = {}) {
  assets::AssetCache asset_cache;
  for (scene::Scene& scene : load::load_scenes(file, options, asset_cache)) {
    scene.size = (PixelRect::from_size(scene.size) & PixelRect::from_size({96, 64})).get_size();
    const int frame = scene.get_frame_count() / 2;
    const render::Renderer renderer(scene);
    const output::PngFrameSource png_source(renderer, output::Compression::fast);
    output::PngFrameSource::Context context;
    image::RgbaImage decoded_image;
    if (capture_error_message([&] {
          decoded_image = image::decode_image(png_source.encode_png(frame, context), "frame.png");
        }) != "no error")
      std::abort();
    if (decoded_image != renderer.render_frame(frame, context.render)) std::abort();
  }
}

void render_layer_with_file(const char* name, ByteSpan input, std::string_view layer_json) {
  get_fixture_directory().write_file(name, view_as_text(input));
  const std::string scene = R"({"size": [48, 48], "last_frame": 12, "layers": [)" + std::string(layer_json) + "]}";
  check_frame_round_trip(get_fixture_directory().write_file("scene.json", scene));
}

void fuzz_scene(ByteSpan input) {
  check_frame_round_trip(get_fixture_directory().write_file("input.json", view_as_text(input)));
}

void fuzz_spine(ByteSpan input) {
  check_frame_round_trip(get_fixture_directory().write_file("input.json", view_as_text(input)),
                         {.size = PixelSize{48, 48},
                          .fps = FrameRate{4, 1},
                          .no_physics = true,
                          .selects_all_animations = true,
                          .atlas = get_fixture_directory() / "rig.atlas"});
}

void fuzz_atlas(ByteSpan input) {
  render_layer_with_file("input.atlas", input,
                         R"({"skeleton": "rig.json", "atlas": "input.atlas", "position": [24, 24]})");
}

void fuzz_sheet(ByteSpan input) { render_layer_with_file("input.json", input, R"({"cels": {"sheet": "input.json"}})"); }

void fuzz_cues(ByteSpan input) {
  render_layer_with_file("input.cues", input, R"({"sprite": "page.png", "mesh": {"grid": [1, 1]}, "morph": {
    "targets": {"A": {"offsets": {"0": [0, 1]}}, "D": {"offsets": {"2": [0, 9]}}},
    "channels": [{"target": {"speech": [{"cues": "input.cues"}]}}]}})");
}

/// Recomputes the chunk CRCs, which mutated input would otherwise never pass.
Bytes repair_chunk_crcs(ByteSpan input) {
  Bytes file(input.begin(), input.end());
  for (std::size_t offset = image::kPngSignature.size(); offset + image::kPngChunkDataOffset + 4 <= file.size();) {
    const std::size_t size = load_big_endian_32(&file[offset]);
    if (size > file.size() - offset - image::kPngChunkDataOffset - 4) break;
    offset =
        image::finalize_png_chunk(&file[offset], std::string(view_as_text({&file[offset + 4], 4})), size) - file.data();
  }
  return file;
}

/// Uses `input` as the scanlines of a PNG file, so that the fuzzer reaches the code after decompression.
Bytes wrap_scanlines_in_png(ByteSpan input) {
  image::PngHeader header{.size = {1 + input[0] % 40, 0}, .is_opaque = input[0] % 2 == 0};
  const std::size_t scanline_size = 1 + header.size.width * header.get_channel_count();
  header.size.height = static_cast<int>(input.size() / scanline_size);
  Bytes scanlines(input.begin(), input.begin() + header.size.height * scanline_size);
  for (std::size_t offset = 0; offset < scanlines.size(); offset += scanline_size)
    scanlines[offset] = scanlines[offset] == 255 ? 5 : scanlines[offset] % 5;

  static libdeflate_compressor* const compressor = libdeflate_alloc_compressor(0);
  Bytes stream(libdeflate_zlib_compress_bound(compressor, scanlines.size()));
  stream.resize(libdeflate_zlib_compress(compressor, scanlines.data(), scanlines.size(), stream.data(), stream.size()));
  Bytes file = image::encode_png_header(header);
  image::append_png_chunk(file, "IDAT", stream);
  image::append_png_chunk(file, "IEND", {});
  return file;
}

void fuzz_png(ByteSpan input) {
  if (input.empty()) return;
  for (const Bytes& file : {wrap_scanlines_in_png(input), repair_chunk_crcs(input)}) {
    capture_error_message(
        [&] { render_layer_with_file("input.png", file, R"({"sprite": "input.png", "angle": 10})"); });
  }
}

void fuzz_image(ByteSpan input) { image::decode_image(input, "input"); }

/// Parses an input and renders a small frame from it. May throw only `Error`.
using FuzzTarget = void (*)(ByteSpan input);

FuzzTarget select_target() {
  const std::map<std::string_view, FuzzTarget> targets{
      {"scene", fuzz_scene}, {"spine", fuzz_spine}, {"atlas", fuzz_atlas}, {"sheet", fuzz_sheet},
      {"cues", fuzz_cues},   {"png", fuzz_png},     {"image", fuzz_image}};
  const char* name = std::getenv("KADR_FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) return targets.at(name);
  std::println(stderr, R"(KADR_FUZZ_TARGET "{}" is not a fuzz target; see scripts/fuzz)", name != nullptr ? name : "");
  std::exit(2);
}

}  // namespace
}  // namespace kadr

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  const auto json = seed % 5 != 0 ? kadr::mutate_json(kadr::view_as_text({data, size}), seed) : std::nullopt;
  if (!json || json->size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  return std::ranges::copy(*json, data).out - data;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const kadr::FuzzTarget run_target = kadr::select_target();
  kadr::run_with_thread_count(1, [&] { kadr::capture_error_message([&] { run_target({data, size}); }); });
  return 0;
}

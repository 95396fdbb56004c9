#include "output/destination.h"

#include <format>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/files.h"

namespace kadr::output {
namespace {

constexpr std::string_view kScenePlaceholder = "{scene}";

/// Extensions of well-known formats that `render` does not write. They are errors, not directory names.
constexpr std::string_view kUnsupportedExtensions =
    // Images
    " .ai .ase .aseprite .astc .avif .avifs .basis .bmp .dds .dng .dpx .eps .exr .hdr .heic .heif .icns .ico"
    " .j2k .jfif .jp2 .jpe .jpeg .jpg .jxl .kra .ktx .ktx2 .mng .ora .pam .pbm .pcx .pdf .pgm .pnm .ppm .ps"
    " .psb .psd .qoi .raw .rgb .rgba .svg .svgz .tga .tif .tiff .webp .xcf"
    // Video and animation
    " .3g2 .3gp .asf .av1 .avi .divx .dv .f4v .fla .flv .gifv .h264 .h265 .hevc .ivf .lottie .m2ts .m2v .m3u8"
    " .m4v .mjpeg .mjpg .mkv .mpeg .mpg .mts .mxf .ogv .prores .qt .riv .swf .ts .vob .wmv .y4m .yuv"
    // Audio
    " .aac .ac3 .aif .aiff .alac .amr .au .caf .flac .m4a .mid .midi .mka .mp2 .mp3 .oga .ogg .opus .pcm .wav"
    " .weba .wma"
    // Data, documents and archives
    " .7z .atlas .bz2 .csv .doc .docx .fbx .glb .gltf .gz .htm .html .json .jsonc .md .plist .pptx .rar .skel"
    " .spine .srt .tar .tgz .toml .tsv .txt .vtt .xml .xz .yaml .yml .zip .zst ";

}  // namespace

Destination Destination::parse_output_option(const std::string& text) {
  if (text.empty()) throw Error({.message = "--output is empty", .fix = "specify a directory or a file"});
  if (text == "-") return {.kind = OutputKind::raw_stream, .file_name = text};

  const std::filesystem::path path(text);
  const std::string extension = io::get_lowercase_extension(path);
  if (auto pattern = FrameNamePattern::parse_pattern(path.filename().string()); pattern && extension == ".png") {
    // Otherwise frame 0 of "walk2" and frame 20000 of "walk" would have the same name.
    if (pattern->prefix.ends_with(kScenePlaceholder) || pattern->suffix.starts_with(kScenePlaceholder)) {
      throw Error({.file = path,
                   .message = "the --output pattern has no separator between {scene} and the frame number",
                   .fix = "insert a separator, as in {scene}_####.png"});
    }
    return {.directory = path.parent_path(), .pattern = std::move(*pattern)};
  }
  const encode::AnimationFormat* const format = encode::find_animation_format(extension);
  if (format != nullptr || extension == ".png") {
    return {.kind = format != nullptr ? OutputKind::animation : OutputKind::still_image,
            .animation_format = format,
            .directory = path.parent_path(),
            .file_name = path.filename()};
  }
  if (kUnsupportedExtensions.contains(' ' + extension + ' ')) {
    throw Error({.file = path,
                 .message = "kadr does not write " + extension + " files",
                 .fix = std::format("use one of .png, {}, or end a directory name with /",
                                    encode::format_animation_extensions())});
  }
  return {.directory = path};
}

Destination Destination::resolve_for_scene(const std::string& label, bool needs_unique_path) const {
  Destination destination = *this;
  if (!get_path().string().contains(kScenePlaceholder)) {
    if (needs_unique_path) destination.directory /= label;
    return destination;
  }
  const std::string file_label = replace_all(label, "/", "-");
  destination.directory = replace_all(directory, kScenePlaceholder, label);
  destination.pattern = {replace_all(pattern.prefix, kScenePlaceholder, file_label), pattern.min_digit_count,
                         replace_all(pattern.suffix, kScenePlaceholder, file_label)};
  destination.file_name = replace_all(file_name, kScenePlaceholder, file_label);
  return destination;
}

std::filesystem::path Destination::get_path() const {
  if (kind != OutputKind::image_sequence) return directory / file_name;
  if (pattern == FrameNamePattern{}) return directory.empty() ? "." : directory;
  return directory / pattern.format_pattern();
}

bool Destination::may_contain_files() const {
  std::filesystem::path common_directory = ".";
  for (const std::filesystem::path& component : directory) {
    if (component.native().contains(kScenePlaceholder)) break;
    common_directory /= component;
  }
  std::error_code error;
  common_directory = weakly_canonical(common_directory, error);  // "new/.." may hold files before "new" exists.
  return error || (exists(common_directory, error) && !is_empty(common_directory, error));
}

}  // namespace kadr::output

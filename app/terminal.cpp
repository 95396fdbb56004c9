#include "terminal.h"

#include <map>
#include <print>

#include "core/error.h"

namespace kadr::app {

void write_text(std::string_view text, std::FILE* stream) {
  if (std::fwrite(text.data(), 1, text.size(), stream) < text.size())
    throw make_system_error("standard output", "write");
}

void flush_stream(std::FILE* stream) {
  if (std::fflush(stream) != 0 || std::ferror(stream) != 0) throw make_system_error("standard output", "write");
}

std::string format_notes(std::span<const std::string> notes) {
  std::string text;
  for (const std::string& note : notes) text += "\n  note: " + escape_control_characters(note);
  return text;
}

void print_notes(const std::filesystem::path& file, std::span<const scene::Scene> scenes) {
  std::map<std::string_view, std::size_t> scene_counts;
  for (const scene::Scene& scene : scenes) {
    for (const std::string& note : scene.notes) ++scene_counts[note];
  }
  for (const scene::Scene& scene : scenes) {
    for (const std::string& note : scene.notes) {
      const bool is_common = scene_counts[note] >= scenes.size();
      if (is_common && &scene != scenes.data()) continue;
      const std::string source = is_common ? file.string() : file.string() + ": " + scene.name;
      std::println(stderr, "kadr: note: {}: {}", escape_control_characters(source), escape_control_characters(note));
    }
  }
}

}  // namespace kadr::app

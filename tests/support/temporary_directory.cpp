#include "support/temporary_directory.h"

#include <cstdlib>

#include "core/error.h"
#include "encode/png/small_png.h"
#include "io/atomic_file_writer.h"

namespace kadr {

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "kadr-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw make_system_error(name, "create");
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored_error;
  remove_all(path_, ignored_error);
}

std::filesystem::path TemporaryDirectory::write_file(const std::filesystem::path& name,
                                                     std::string_view content) const {
  std::filesystem::path file = path_ / name;
  create_directories(file.parent_path());
  io::write_file(file, view_as_bytes(content));
  return file;
}

std::filesystem::path TemporaryDirectory::write_file(const std::filesystem::path& name,
                                                     const image::RgbaImage& pixels) const {
  return write_file(name, view_as_text(encode::encode_small_png(pixels, /*is_opaque=*/false)));
}

std::string capture_error_message(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace kadr

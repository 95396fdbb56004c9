#include "support/paths.h"

namespace kadr {

std::filesystem::path get_source_directory() { return KADR_SOURCE_DIR; }

std::filesystem::path get_executable_path() { return KADR_EXECUTABLE; }

}  // namespace kadr

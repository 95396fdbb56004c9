#pragma once

#include <filesystem>

namespace kadr {

/// The root of the checkout.
std::filesystem::path get_source_directory();

/// The kadr executable of this build.
std::filesystem::path get_executable_path();

}  // namespace kadr

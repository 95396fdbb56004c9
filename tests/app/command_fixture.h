#pragma once

#include <gmock/gmock.h>

#include "io/files.h"
#include "support/child_process.h"
#include "support/temporary_directory.h"

namespace kadr::app {

/// Runs kadr in a temporary working directory.
class CommandFixture : public testing::Test {
 protected:
  ProcessResult run_kadr(const Arguments& arguments, ProcessOptions options = {}) const {
    options.working_directory = directory.get_path();
    return run_program(arguments, options);
  }

  std::string read_text(const std::filesystem::path& file) const {
    return std::string(view_as_text(io::read_file(directory / file)));
  }

  TemporaryDirectory directory;
};

}  // namespace kadr::app

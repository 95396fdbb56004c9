#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "support/paths.h"

namespace kadr {

using Arguments = std::vector<std::string>;

/// Options for starting a process directly, without a shell.
struct ProcessOptions {
  std::filesystem::path working_directory;      ///< Empty to inherit the test's.
  std::vector<std::string> environment;         ///< "NAME=value", added to the test's environment.
  std::vector<std::pair<int, rlim_t>> limits;   ///< For setrlimit: {RLIMIT_FSIZE, 4096} simulates a full disk.
  bool is_stdout_closed = false;                ///< Standard output is a pipe with a closed read end.
  std::string program = get_executable_path();  ///< A path, or a name on PATH, such as "ffprobe".
};

struct ProcessResult {
  int exit_status = 0;  ///< As in a shell: 128 + the signal number if a signal terminated the process.
  std::string stdout_text;
  std::string stderr_text;
};

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result);

/// A subprocess, which the destructor kills. File permissions apply to it even when the tests run as root.
class ChildProcess {
 public:
  explicit ChildProcess(const Arguments& arguments, const ProcessOptions& options = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void send_signal(int signal) const;
  /// The peak resident set size so far.
  long get_peak_kilobytes() const;
  /// Reads stdout and stderr to end of file, then reaps the process.
  ProcessResult wait_for_exit();

 private:
  pid_t pid_ = -1;
  int stdout_fd_ = -1;
  int stderr_fd_ = -1;
};

/// Runs `options.program` to completion.
ProcessResult run_program(const Arguments& arguments, const ProcessOptions& options = {});

/// Polls `predicate` every millisecond. Returns false after a timeout of 60 seconds.
bool wait_until(const std::function<bool()>& predicate);

}  // namespace kadr

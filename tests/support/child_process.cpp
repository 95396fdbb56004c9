#include "support/child_process.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <utility>

#include "core/error.h"

namespace kadr {
namespace {

struct Pipe {
  Pipe() {
    if (pipe2(fds.data(), O_CLOEXEC) != 0) throw make_system_error("pipe", "create");
  }
  std::array<int, 2> fds{};
};

/// Runs after fork, so it must not allocate.
[[noreturn]] void exec_child(char* const* argv, const ProcessOptions& options, int stdout_fd, int stderr_fd) {
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(stdout_fd, STDOUT_FILENO);
  dup2(stderr_fd, STDERR_FILENO);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, SIG_DFL);
  for (const auto& [resource, max_value] : options.limits) {
    const rlimit limit{max_value, max_value};
    setrlimit(resource, &limit);
  }
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
  if (options.working_directory.empty() || chdir(options.working_directory.c_str()) == 0) execvp(argv[0], argv);
  _exit(127);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result) {
  return stream << "status " << result.exit_status << "\n" << result.stderr_text;
}

ChildProcess::ChildProcess(const Arguments& arguments, const ProcessOptions& options) {
  Arguments command_line = options.environment;
  if (!command_line.empty()) command_line.insert(command_line.begin(), "env");
  command_line.push_back(options.program);
  command_line.append_range(arguments);
  std::vector<char*> argv(command_line.size() + 1);
  for (std::size_t i = 0; i < command_line.size(); ++i) argv[i] = command_line[i].data();

  Pipe stdout_pipe;
  const Pipe stderr_pipe;
  if (options.is_stdout_closed) close(std::exchange(stdout_pipe.fds[0], -1));
  pid_ = fork();
  if (pid_ < 0) throw make_system_error(options.program, "start");
  if (pid_ == 0) exec_child(argv.data(), options, stdout_pipe.fds[1], stderr_pipe.fds[1]);
  close(stdout_pipe.fds[1]);
  close(stderr_pipe.fds[1]);
  stdout_fd_ = stdout_pipe.fds[0];
  stderr_fd_ = stderr_pipe.fds[0];
}

ChildProcess::~ChildProcess() {
  send_signal(SIGKILL);
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
  if (stdout_fd_ >= 0) close(stdout_fd_);
  close(stderr_fd_);
}

void ChildProcess::send_signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

long ChildProcess::get_peak_kilobytes() const {
  // getrusage would include the test process's memory at the time of the fork.
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  std::string token;
  while (status >> token && token != "VmHWM:") continue;
  status >> token;
  return std::stol(token);
}

ProcessResult ChildProcess::wait_for_exit() {
  ProcessResult result;
  std::array<pollfd, 2> pipes{{{stdout_fd_, POLLIN}, {stderr_fd_, POLLIN}}};
  std::array<char, 1 << 16> buffer{};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (poll(pipes.data(), pipes.size(), -1) < 0) continue;
    for (pollfd& pipe : pipes) {
      if (pipe.revents == 0) continue;
      const ssize_t byte_count = read(pipe.fd, buffer.data(), buffer.size());
      if (byte_count > 0)
        (pipe.fd == stdout_fd_ ? result.stdout_text : result.stderr_text).append(buffer.data(), byte_count);
      if (byte_count == 0) pipe.fd = -1;
    }
  }
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  result.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

ProcessResult run_program(const Arguments& arguments, const ProcessOptions& options) {
  return ChildProcess(arguments, options).wait_for_exit();
}

bool wait_until(const std::function<bool()>& predicate) {
  for (int elapsed_ms = 0; elapsed_ms < 60'000; ++elapsed_ms) {
    if (predicate()) return true;
    usleep(1000);
  }
  return false;
}

}  // namespace kadr

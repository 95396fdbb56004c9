#include "encode/ffmpeg_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <format>
#include <utility>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/text.h"

namespace kadr::encode {
namespace {

/// The timeout of every wait, so that an unresponsive ffmpeg cannot delay an interrupt.
constexpr int kPollTimeoutMilliseconds = 5;

/// Returns 0 or an `errno` value.
int spawn_ffmpeg(pid_t& process_id, const FfmpegArguments& arguments, const SharedFiles& shared_files,
                 int input_descriptor, int log_descriptor) {
  // -xerror would reject a WAV that was written to a pipe, whose header has no length.
  FfmpegArguments command_line{"ffmpeg", "-nostdin", "-hide_banner", "-loglevel", "level+error", "-y"};
  command_line.append_range(arguments);
  std::vector<char*> argv(command_line.size() + 1);
  std::ranges::transform(command_line, argv.begin(), [](std::string& argument) { return argument.data(); });

  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_adddup2(&redirections, input_descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, log_descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, log_descriptor, STDERR_FILENO);
  for (const io::AtomicFileWriter* file : shared_files)
    posix_spawn_file_actions_adddup2(&redirections, file->get_descriptor(), file->get_descriptor());
  const int error_number = posix_spawnp(&process_id, argv[0], &redirections, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  return error_number;
}

}  // namespace

std::string format_ffmpeg_url(const std::filesystem::path& file) { return "file:" + file.string(); }

std::string format_ffmpeg_url(const io::AtomicFileWriter& shared_file) {
  return std::format("file:/proc/self/fd/{}", shared_file.get_descriptor());
}

void FfmpegProcess::FileDescriptor::close_descriptor() {
  if (value >= 0) ::close(std::exchange(value, -1));
}

FfmpegProcess::FfmpegProcess(const FfmpegArguments& arguments, const SharedFiles& shared_files,
                             std::filesystem::path output_path)
    : output_path_(std::move(output_path)) {
  std::array<int, 2> pipe_ends{};
  log_file_.value = ::memfd_create("ffmpeg log", MFD_CLOEXEC);
  if (log_file_.value < 0 || ::pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
    throw make_system_error(output_path_, "start ffmpeg");
  const FileDescriptor read_end{pipe_ends[0]};
  input_pipe_.value = pipe_ends[1];
  ::fcntl(input_pipe_.value, F_SETFL, O_NONBLOCK);
  ::fcntl(input_pipe_.value, F_SETPIPE_SZ, 1 << 20);

  errno = spawn_ffmpeg(process_id_, arguments, shared_files, read_end.value, log_file_.value);
  if (errno == ENOENT) {
    throw Error({.file = output_path_,
                 .message = "this format requires ffmpeg, which is not on the PATH",
                 .fix = "install it (apt install ffmpeg), or write PNG frames or an .apng"});
  }
  if (errno != 0) throw make_system_error(output_path_, "start ffmpeg");
}

FfmpegProcess::~FfmpegProcess() {
  if (process_id_ <= 0) return;
  ::kill(process_id_, SIGKILL);
  ::waitpid(process_id_, nullptr, 0);
}

void FfmpegProcess::write_input(ByteSpan bytes) {
  while (!bytes.empty()) {
    throw_if_interrupted();
    const ssize_t byte_count = ::write(input_pipe_.value, bytes.data(), bytes.size());
    if (byte_count >= 0) {
      bytes = bytes.subspan(byte_count);
    } else if (errno == EAGAIN) {
      pollfd request{input_pipe_.value, POLLOUT};
      ::poll(&request, 1, kPollTimeoutMilliseconds);
    } else {
      finish_input();
      throw Error({.file = output_path_, .message = "ffmpeg exited before the last frame"});
    }
  }
}

void FfmpegProcess::finish_input() {
  input_pipe_.close_descriptor();
  int status = 0;
  while (::waitpid(process_id_, &status, WNOHANG) == 0) {
    throw_if_interrupted();
    ::poll(nullptr, 0, kPollTimeoutMilliseconds);
  }
  process_id_ = 0;
  throw_if_interrupted();  // Ctrl-C also signals ffmpeg.

  std::string log(2048, '\0');
  log.resize(std::max<ssize_t>(::pread(log_file_.value, log.data(), log.size(), 0), 0));
  if (status == 0 && !log.contains("[error]")) return;  // ffmpeg exits with 0 after some failed writes.
  std::string message =
      WIFSIGNALED(status) ? std::format("ffmpeg was killed by signal {}", WTERMSIG(status)) : "ffmpeg failed";
  for (const std::string_view line : split_lines(log)) message += "\n  " + escape_control_characters(line);
  throw Error({.file = output_path_, .message = message});
}

}  // namespace kadr::encode

#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "io/atomic_file_writer.h"

namespace kadr::encode {

using FfmpegArguments = std::vector<std::string>;

/// The files whose descriptors ffmpeg inherits.
using SharedFiles = std::vector<const io::AtomicFileWriter*>;

/// A URL for `file` that ffmpeg cannot parse as an option or another protocol.
std::string format_ffmpeg_url(const std::filesystem::path& file);

/// A URL for the descriptor of one of the `SharedFiles`. Given the path, an ffmpeg that outlives a killed kadr could
/// recreate the file after the next run has removed it.
std::string format_ffmpeg_url(const io::AtomicFileWriter& shared_file);

/// An ffmpeg subprocess that reads from a pipe. It starts without a shell; the destructor kills it if it still runs.
class FfmpegProcess {
 public:
  /// Error messages name `output_path`.
  FfmpegProcess(const FfmpegArguments& arguments, const SharedFiles& shared_files, std::filesystem::path output_path);
  FfmpegProcess(const FfmpegProcess&) = delete;
  FfmpegProcess& operator=(const FfmpegProcess&) = delete;
  ~FfmpegProcess();

  /// Blocks while the pipe is full.
  void write_input(ByteSpan bytes);
  /// Closes the pipe and waits for the exit. If ffmpeg failed, throws an error that quotes its log.
  void finish_input();

 private:
  struct FileDescriptor {
    ~FileDescriptor() { close_descriptor(); }
    void close_descriptor();
    int value = -1;
  };

  std::filesystem::path output_path_;
  FileDescriptor input_pipe_;
  FileDescriptor log_file_;
  pid_t process_id_ = 0;
};

}  // namespace kadr::encode

#pragma once

#include <exception>
#include <string>
#include <utility>

// SIGINT, SIGTERM, SIGHUP and a closed pipe on stdout or stderr terminate the process immediately, unless an
// `InterruptDeferralGuard` exists. Then `parallel_for`, `AtomicFileWriter` and the frame scheduler throw
// `InterruptedException`, so that destructors clean up.

namespace kadr {

/// Not derived from `Error`, so that handlers that continue after an invalid file do not catch it.
class InterruptedException : public std::exception {
 public:
  explicit InterruptedException(std::string message = "interrupted") : message_(std::move(message)) {}

  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

/// Called by `main`. Also converts SIGXFSZ, and SIGPIPE on any other pipe, to write errors.
void install_signal_handlers();

void throw_if_interrupted();

/// Whether the interrupt is SIGPIPE, which terminates the process without a message.
bool is_output_pipe_closed();

/// Called by `main` after cleanup. Re-raises the received signal, so that a calling shell loop also stops.
void exit_if_interrupted();

/// While an instance exists, an interrupt is deferred until `throw_if_interrupted`.
class InterruptDeferralGuard {
 public:
  InterruptDeferralGuard();
  InterruptDeferralGuard(InterruptDeferralGuard&&) noexcept;
  InterruptDeferralGuard& operator=(InterruptDeferralGuard&&) = delete;
  ~InterruptDeferralGuard();
};

}  // namespace kadr

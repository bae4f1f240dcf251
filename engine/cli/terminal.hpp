#pragma once

#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/printable.hpp"

namespace kiln::cli {

/// Messages and the progress bar, on stderr. The bar shows only on a terminal, and only for long work.
class Terminal : public Listener {
 public:
  /// A silent one only listens for interruptions.
  explicit Terminal(bool is_silent);
  ~Terminal() override;

  void warning(const std::string& message) override;
  void note(const std::string& message) override;
  void progress(const Progress& progress) override;
  [[nodiscard]] bool is_interrupted() const override;

 private:
  void erase_bar();

  bool is_silent_;
  bool is_terminal_;
  bool bar_is_shown_ = false;
  Progress last_;
  Stopwatch since_start_;
  Stopwatch since_drawn_;
};

/// From now on Ctrl-C, SIGTERM and SIGHUP ask the work to stop and tidy up. A repeat ends the process at
/// once, unless it is a rank, which may get one signal both from the scheduler and from its launcher.
void catch_interruptions(bool is_rank);

/// As if Ctrl-C had been pressed.
void ask_for_interruption();

/// Prints an error on stderr.
void complain(std::string_view message);

/// Prints aligned columns on stdout.
void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

}  // namespace kiln::cli

#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>

#include "core/system.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

std::atomic<bool> interruption_asked = false;

// A message that cannot be shown is no reason to give up the work.
void show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string clock_time(double seconds) {
  const auto whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string bar_line(const Progress& progress, double seconds, int width) {
  const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
  std::string figures = fmt::format("{:3.0f}% {}/{}", 100 * share, progress.done, progress.total);
  if (progress.done > 0) {
    const double rate = static_cast<double>(progress.done) / seconds;
    figures += fmt::format("  {:.{}f} {}s/s  {} left", rate, rate < 10 ? 2 : 0, progress.unit,
                           clock_time(seconds / share - seconds));
  } else {
    figures += fmt::format("  {} so far", clock_time(seconds));
  }
  const int room = std::clamp(width - 5 - static_cast<int>(progress.label.size() + figures.size()), 5, 30);
  const auto filled = static_cast<int>(share * room);
  const std::string line =
      fmt::format("{} [{:=<{}}{:<{}}] {}", progress.label, "", filled, "", room - filled, figures);
  return printable_line(line).substr(0, width - 1);
}

}  // namespace

Terminal::Terminal(bool is_silent)
    : is_silent_(is_silent),
      is_terminal_(!is_silent && isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {}

Terminal::~Terminal() { erase_bar(); }

void Terminal::warning(const std::string& message) { note("warning: " + message); }

void Terminal::note(const std::string& message) {
  erase_bar();
  if (!is_silent_) show(printable(message) + "\n");
}

void Terminal::progress(const Progress& progress) {
  constexpr double patience_seconds = 0.5;
  constexpr double redraw_seconds = 0.09;
  if (progress.label != last_.label || progress.done < last_.done) since_start_ = {};
  last_ = progress;
  if (progress.done == progress.total) erase_bar();
  if (!is_terminal_ || progress.done == progress.total || since_start_.seconds() < patience_seconds ||
      since_drawn_.seconds() < redraw_seconds) {
    return;
  }
  show("\r" + bar_line(progress, since_start_.seconds(), terminal_width()) + "\033[K");
  bar_is_shown_ = true;
  since_drawn_ = {};
}

bool Terminal::is_interrupted() const { return interruption_asked; }

void Terminal::erase_bar() {
  if (bar_is_shown_) show("\r\033[K");
  bar_is_shown_ = false;
}

void catch_interruptions(bool is_rank) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interruption_asked = true; };
  action.sa_flags = is_rank ? SA_RESTART : SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed terminal ends the run as tidily, unless nohup has asked for it to go on.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A limit on file size or a closed pipe then fails the write, and no half file is left behind.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));

  action.sa_handler = [](int /*signal*/) {
    constexpr std::string_view message =
        "\nerror: a kernel or a plugin crashed; no output was written, but a .kiln-partial file may be "
        "left\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  };
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigaction(fault, &action, nullptr);
}

void ask_for_interruption() { interruption_asked = true; }

void complain(std::string_view message) {
  // Several mistakes each start a line with their place, as editors expect.
  const bool has_lines = message.find('\n') != std::string_view::npos;
  show(fmt::format("error:{}{}\n", has_lines ? '\n' : ' ', printable(message)));
}

void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:<{}}  ", printable_line(trim(row[i])), widths[i]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace kiln::cli

#include "common/counters.hpp"

#include <fmt/core.h>

#include <utility>

namespace kiln::tomo {

RepairCounters::RepairCounters(Context& context, std::vector<Kind> kinds)
    : context_(context),
      kinds_(std::move(kinds)),
      buffer_(context.upload(std::vector<std::uint64_t>(kinds_.size()))) {}

void RepairCounters::report() const {
  std::vector<std::uint64_t> counts(kinds_.size());
  context_.download(counts.data(), buffer_.data(), counts.size() * sizeof(std::uint64_t));
  for (std::size_t i = 0; i < counts.size(); ++i) {
    context_.report(kinds_[i].name, counts[i]);
    if (counts[i] > 0) context_.warn(fmt::format("{}: {}", kinds_[i].meaning, counts[i]));
  }
}

}  // namespace kiln::tomo

#include "common/counters.hpp"

#include <fmt/core.h>

#include <utility>

namespace kiln::tomo {

RepairCounters::RepairCounters(Context& context, std::vector<Kind> kinds)
    : context_(context),
      kinds_(std::move(kinds)),
      buffer_(context.upload(std::vector<std::uint64_t>(kinds_.size()))),
      restored_(kinds_.size()) {}

std::vector<std::uint64_t> RepairCounters::totals() const {
  std::vector<std::uint64_t> counts(kinds_.size());
  context_.download(counts.data(), buffer_.data(), counts.size() * sizeof(std::uint64_t));
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += restored_[i];
  return counts;
}

void RepairCounters::save(State& state) const {
  const std::vector<std::uint64_t> counts = totals();
  for (std::size_t i = 0; i < counts.size(); ++i) state.put(kinds_[i].name, counts[i]);
}

void RepairCounters::restore(const State& state) {
  for (std::size_t i = 0; i < kinds_.size(); ++i) restored_[i] += state.get<std::uint64_t>(kinds_[i].name);
}

void RepairCounters::report() const {
  const std::vector<std::uint64_t> counts = totals();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    context_.report(kinds_[i].name, counts[i]);
    if (counts[i] > 0 && !kinds_[i].meaning.empty())
      context_.warn(fmt::format("{}: {}", kinds_[i].meaning, counts[i]));
  }
}

}  // namespace kiln::tomo

#include "measure/totals.hpp"

#include <algorithm>

namespace kiln::image::measure {
namespace {

void add_counts(std::vector<std::int64_t>& counts, const std::vector<std::int64_t>& more) {
  counts.resize(std::max(counts.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) counts[i] += more[i];
}

}  // namespace

const Buffer& Totals::on_device(std::int64_t count) {
  if (device_.bytes() == 0) {
    device_ = context_.allocate(count * sizeof(std::int64_t));
    context_.fill(device_.data(), 0, device_.bytes());
  }
  return device_;
}

std::vector<std::int64_t> Totals::read(std::int64_t count) {
  std::vector<std::int64_t> counts(count);
  if (device_.bytes() > 0) context_.download(counts.data(), device_.data(), device_.bytes());
  add_counts(counts, restored_);
  return counts;
}

void Totals::write_to(const ArrayView& output) {
  if (restored_.empty())
    return context_.copy(output.data, on_device(output.elements()).data(), output.bytes());
  context_.upload(output.data, read(output.elements()).data(), output.bytes());
}

State Totals::save() {
  State state;
  state.put("totals", read(device_.bytes() / sizeof(std::int64_t)));
  return state;
}

void Totals::restore(const State& state) { add_counts(restored_, state.get_vector<std::int64_t>("totals")); }

}  // namespace kiln::image::measure

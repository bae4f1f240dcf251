#include "pipeline/pass.hpp"

#include <algorithm>

namespace kiln {
namespace {

Cut cut_of(const Split* split, const std::string& port, std::int64_t margin) {
  if (split == nullptr || !split->axes.contains(port)) return {};
  return {split->axes.at(port), margin};
}

}  // namespace

const PassStep* Pass::find(int step) const {
  const auto found =
      std::find_if(steps.begin(), steps.end(), [&](const auto& member) { return member.step == step; });
  return found == steps.end() ? nullptr : &*found;
}

std::int64_t Rounds::count() const { return round_after(std::max<std::int64_t>(items.size() - 1, 0)); }

std::int64_t Rounds::items_before(std::int64_t round) const {
  const std::int64_t pieces = ceil_div(slab_size, size);
  return round / pieces * slab_size + round % pieces * size;
}

std::int64_t Rounds::round_after(std::int64_t item) const {
  return item / slab_size * ceil_div(slab_size, size) + item % slab_size / size + 1;
}

Place Rounds::place(std::int64_t round) const {
  const std::int64_t pieces = ceil_div(slab_size, size);
  const std::int64_t slab = round / pieces;
  return {slab, round % pieces, std::min(pieces, count() - slab * pieces)};
}

Range Rounds::range(std::int64_t round, std::int64_t margin) const {
  const std::int64_t begin = items.begin + items_before(round);
  const std::int64_t end = std::min(items.begin + items_before(round + 1), items.end);
  return {std::max<std::int64_t>(begin - margin, 0), std::min(end + margin, extent)};
}

std::int64_t Rounds::max_items(std::int64_t margin) const { return std::min(size + 2 * margin, extent); }

const Split* split_of(const Pipeline& pipeline, const PassStep& member) {
  return member.split < 0 ? nullptr : &pipeline.steps[member.step].plan.splits[member.split];
}

Cut input_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port) {
  const Split* split = split_of(pipeline, member);
  return cut_of(split, port, member.margin + (split != nullptr ? split->halo : 0));
}

Cut output_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port) {
  return cut_of(split_of(pipeline, member), port, member.margin);
}

std::map<std::string, PortId> inputs_read(const Pipeline& pipeline, const PassStep& member) {
  auto inputs = pipeline.steps[member.step].inputs;
  const Split* split = split_of(pipeline, member);
  if (split != nullptr && split->sample && split->sample->size() == 0) {
    std::erase_if(inputs, [&](const auto& entry) { return split->axes.contains(entry.first); });
  }
  return inputs;
}

bool is_used(const Pipeline& pipeline, const Pass& pass, const PortId& port) {
  return pass.kept.contains(port) || std::ranges::any_of(pass.steps, [&](const PassStep& member) {
           return std::ranges::any_of(inputs_read(pipeline, member),
                                      [&](const auto& entry) { return entry.second == port; });
         });
}

bool has_ragged_ports(const Pipeline& pipeline, const Pass& pass) {
  return std::ranges::any_of(pass.steps, [&](const PassStep& member) {
    return !pipeline.steps[member.step].ragged_ports().empty();
  });
}

}  // namespace kiln

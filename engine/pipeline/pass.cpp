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

std::int64_t Rounds::count() const { return std::max<std::int64_t>(1, ceil_div(items.size(), size)); }

Range Rounds::range(std::int64_t round, std::int64_t margin) const {
  const std::int64_t begin = items.begin + round * size;
  const std::int64_t end = std::min(begin + size, items.end);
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

}  // namespace kiln

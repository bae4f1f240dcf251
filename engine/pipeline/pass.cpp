#include "pipeline/pass.hpp"

#include <algorithm>

namespace kiln {
namespace {

Cut along_port(const Split* split, const std::string& port, Cut cut) {
  if (split == nullptr || !split->axes.contains(port)) return {};
  cut.axis = split->axes.at(port);
  return cut;
}

}  // namespace

const PassStep* Pass::find(int step) const {
  const auto found =
      std::find_if(steps.begin(), steps.end(), [&](const auto& member) { return member.step == step; });
  return found == steps.end() ? nullptr : &*found;
}

void Pass::limit_slabs(std::int64_t most_items) {
  slab_items = std::min(slab_items, most_items);
  piece_items = std::min(piece_items, most_items);
}

std::int64_t Rounds::dealt_items() const {
  const std::int64_t full_slabs = items.size() / slab_size;
  const std::int64_t dealt = (full_slabs + deal.members - 1 - deal.member) / deal.members * slab_size;
  return dealt + (full_slabs % deal.members == deal.member ? items.size() % slab_size : 0);
}

std::int64_t Rounds::count() const {
  if (dealt_items() == 0) return deal.member == 0 ? 1 : 0;
  return round_after(dealt_items() - 1);
}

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

std::optional<std::int64_t> Rounds::front(std::int64_t round) const {
  const std::int64_t done = items_before(round + 1);
  return done % slab_size == 0 ? std::optional(items.begin + done * deal.members) : std::nullopt;
}

Range Rounds::range(std::int64_t round, const Cut& cut) const {
  const std::int64_t before = items_before(round);
  const std::int64_t slab = before / slab_size * deal.members + deal.member;
  const std::int64_t begin = items.begin + slab * slab_size + before % slab_size;
  const std::int64_t end = std::min(begin + items_before(round + 1) - before, items.end);
  const Range widened{std::max<std::int64_t>(begin - cut.margin, 0), std::min(end + cut.margin, extent)};
  if (cut.reach == nullptr) return widened;
  return widened.size() > 0 ? cut.reach->needs(widened) : Range{};
}

std::int64_t Rounds::max_items(const Cut& cut) const {
  const std::int64_t widened = std::min(size + 2 * cut.margin, extent);
  return cut.reach != nullptr ? cut.reach->most(widened) : widened;
}

const Split* split_of(const Pipeline& pipeline, const PassStep& member) {
  return member.split < 0 ? nullptr : &pipeline.steps[member.step].plan.splits[member.split];
}

Cut work_cut(const PassStep& member) { return {.margin = member.margin, .reach = member.reach}; }

Cut input_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port) {
  const Split* split = split_of(pipeline, member);
  if (split == nullptr) return {};
  return along_port(split, port,
                    {.margin = member.margin + split->halo, .reach = split->reach ? &split->reach : nullptr});
}

Cut output_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port) {
  return along_port(split_of(pipeline, member), port, work_cut(member));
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
  return pass.kept.contains(port) || pass.sent.contains(port) ||
         std::ranges::any_of(pass.steps, [&](const PassStep& member) {
           return std::ranges::any_of(inputs_read(pipeline, member),
                                      [&](const auto& entry) { return entry.second == port; });
         });
}

bool has_ragged_ports(const Pipeline& pipeline, const Pass& pass) {
  return std::ranges::any_of(pass.steps, [&](const PassStep& member) {
    return !pipeline.steps[member.step].ragged_ports().empty();
  });
}

std::set<PortId> stored_inputs(const Pipeline& pipeline, const Pass& pass) {
  std::set<PortId> ports;
  for (const PassStep& member : pass.steps) {
    for (const auto& [name, source] : inputs_read(pipeline, member)) {
      if (pass.find(source.step) == nullptr && !pass.received.contains(source)) ports.insert(source);
    }
  }
  return ports;
}

bool uses_stored_lists(const Pipeline& pipeline, const Pass& pass) {
  const auto is_ragged = [&](const PortId& port) { return pipeline.spec(port).is_ragged; };
  return std::ranges::any_of(pass.kept, is_ragged) ||
         std::ranges::any_of(stored_inputs(pipeline, pass), is_ragged);
}

}  // namespace kiln

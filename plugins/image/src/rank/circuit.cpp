#include "rank/circuit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace kiln::image::ranks {

int Circuit::intern(const Node& node) {
  const auto [entry, is_new] = known_.emplace(node, nodes_.size());
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

Wire Circuit::read(Point point) {
  const int delay = (first_new_plane_ + planes_ - 1 - point.z) / planes_;
  point.z += delay * planes_ - first_new_plane_;
  return {intern({.point = point}), delay};
}

Wire Circuit::combine(Kind kind, Wire a, Wire b) {
  const int delay = std::min(a.delay, b.delay);
  a.delay -= delay;
  b.delay -= delay;
  return {intern({kind, std::min(a, b), std::max(a, b)}), delay};
}

std::vector<int> Circuit::longest_delays() const {
  std::vector<int> delays(nodes_.size(), -1);
  const auto use = [&](Wire wire) { delays[wire.node] = std::max(delays[wire.node], wire.delay); };
  for (const auto& [point, wire] : outputs_) use(wire);
  for (auto id = std::ssize(nodes_) - 1; id >= 0; --id) {
    if (delays[id] < 0 || nodes_[id].kind == Kind::read) continue;
    use(nodes_[id].a);
    use(nodes_[id].b);
  }
  return delays;
}

std::vector<int> Circuit::schedule() const {
  std::vector<int> last_rows;
  last_rows.reserve(nodes_.size());
  const auto row_of = [&](Wire wire) { return wire.delay == 0 ? last_rows[wire.node] : 0; };
  for (const Node& node : nodes_) {
    last_rows.push_back(node.kind == Kind::read ? node.point.y : std::max(row_of(node.a), row_of(node.b)));
  }
  std::vector<int> order(nodes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int id) { return last_rows[id]; });
  return order;
}

std::string Circuit::source() const {
  const std::vector<int> delays = longest_delays();
  std::vector<int> first_slots = {0};
  for (const int delay : delays) first_slots.push_back(first_slots.back() + std::max(delay, 0));
  const auto name = [&](Wire wire) {
    return wire.delay == 0 ? fmt::format("v{}", wire.node)
                           : fmt::format("carried[{}]", first_slots[wire.node] + wire.delay - 1);
  };
  int pairs = 0;
  const auto formula = [&](int id) {
    const auto& [kind, a, b, point] = nodes_[id];
    if (kind == Kind::read) return fmt::format("read({}, {}, {})", point.z, point.y, point.x);
    if (kind == Kind::low) return fmt::format("low({}, {})", name(a), name(b));
    const auto twin = known_.find({Kind::low, a, b});
    if (twin == known_.end() || twin->second > id || delays[twin->second] < 0) {
      return fmt::format("high({}, {})", name(a), name(b));
    }
    return fmt::format("other({}, {}, v{}, {})", name(a), name(b), twin->second, pairs++);
  };

  std::string text = fmt::format(
      "constexpr int carried_words = {};\n"
      "__device__ __forceinline__ void advance(Patch& patch, Word* carried) {{\n",
      std::max(first_slots.back(), 1));
  for (const int id : schedule()) {
    if (delays[id] >= 0) text += fmt::format("  const Word v{} = patch.{};\n", id, formula(id));
  }
  for (const auto& [point, wire] : outputs_) {
    text += fmt::format("  patch.write({}, {}, {}, {});\n", point.z, point.y, point.x, name(wire));
  }
  for (int id = 0; id < std::ssize(nodes_); ++id) {
    for (int delay = delays[id]; delay > 0; --delay) {
      text += fmt::format("  {} = {};\n", name({id, delay}), name({id, delay - 1}));
    }
  }
  return text + "}\n";
}

}  // namespace kiln::image::ranks

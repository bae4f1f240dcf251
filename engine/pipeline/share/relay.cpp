#include "pipeline/share/relay.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "kiln/state.hpp"

namespace kiln {
namespace {

constexpr int lead = 0;
constexpr std::string_view request_for_more = "more";

std::string bytes_at(const void* data, std::size_t bytes) {
  return bytes == 0 ? std::string() : std::string(static_cast<const char*>(data), bytes);
}

void copy_message(const std::string& message, void* to, std::size_t bytes) {
  if (message.size() != bytes)
    fail("a slab of {} bytes arrived where {} were expected", message.size(), bytes);
  std::ranges::copy(message, static_cast<char*>(to));
}

}  // namespace

Relay::Relay(PassLink& link, const PortId& port)
    : link_(link),
      requests_(fmt::format("ask {}.{}", port.step, port.port)),
      replies_(fmt::format("slab {}.{}", port.step, port.port)) {}

bool Relay::is_wanted() {
  return is_wanted_ = is_wanted_ && link_.await(lead, requests_) == request_for_more;
}

void Relay::send(const ArrayView& slab) { link_.post(lead, replies_, bytes_at(slab.data, slab.bytes())); }

void Relay::send(const RaggedView& lists, std::size_t row_bytes, std::int64_t dry_from) {
  State head;
  head.put("offsets", std::vector(lists.offsets, lists.offsets + lists.lists + 1));
  head.put("dry_from", dry_from);
  link_.post(lead, replies_, head.pack());
  link_.post(lead, replies_, bytes_at(lists.data, lists.rows * row_bytes));
}

void Relay::run_dry(std::int64_t dry_from) {
  std::int64_t offset = 0;
  while (is_wanted()) send({nullptr, &offset, 0, 0}, 0, dry_from);
}

void Relay::receive(int from, const ArrayView& slab) {
  link_.post(from, requests_, std::string(request_for_more));
  copy_message(link_.await(from, replies_), slab.data, slab.bytes());
}

std::int64_t Relay::receive(int from, RaggedBuffer& lists) {
  link_.post(from, requests_, std::string(request_for_more));
  const State head = State::unpack(link_.await(from, replies_));
  const auto offsets = head.get_vector<std::int64_t>("offsets");
  const RaggedView& view = lists.resize(std::ssize(offsets) - 1, offsets.back());
  std::ranges::copy(offsets, view.offsets);
  copy_message(link_.await(from, replies_), view.data, view.rows * lists.row_bytes());
  return head.get<std::int64_t>("dry_from");
}

void Relay::want_no_more() {
  for (int to = 0; to < link_.crew().size(); ++to) link_.post(to, requests_, {});
}

}  // namespace kiln

#include "tune/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <span>

#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"

namespace kiln::tune {
namespace {

constexpr std::uint64_t largest_message = std::uint64_t{1} << 30;

template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int socket, Byte* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = transfer(socket, data + done, bytes - done, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

template <class T>
Value or_null(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}

void attach(Message& message, const Binaries& binaries) {
  for (const auto& binary : binaries)
    message.attachments.insert(message.attachments.end(), {binary->ptx, binary->cubin, binary->host_code});
}

Binaries detach(std::span<const std::string> parts) {
  Binaries binaries;
  for (; parts.size() >= 3; parts = parts.subspan(3))
    binaries.push_back(std::make_shared<const Binary>(Binary{parts[0], parts[1], parts[2]}));
  return binaries;
}

Value::List as_pairs(const std::vector<Range>& slabs) {
  Value::List pairs;
  for (const Range& items : slabs) pairs.emplace_back(Value::List{items.begin, items.end});
  return pairs;
}

SampleShape shape_in(const Value& body) {
  SampleShape shape{static_cast<int>(member(body, "split").as_int()), {}};
  for (const Value& items : member(body, "slabs").as_list())
    shape.slabs.push_back({items.as_list().at(0).as_int(), items.as_list().at(1).as_int()});
  return shape;
}

}  // namespace

std::string Message::pack() const {
  return pack_fields(std::array{kind, to_compact_json(body)}) + pack_fields(attachments);
}

Message Message::unpack(std::string_view bytes) {
  auto fields = unpack_fields(bytes);
  if (!fields || fields->size() < 2) fail("a message of the tuner's is garbled");
  Message message{(*fields)[0], from_json((*fields)[1]), std::move(*fields)};
  message.attachments.erase(message.attachments.begin(), message.attachments.begin() + 2);
  return message;
}

bool send_message(int socket, const Message& message) {
  const std::string bytes = message.pack();
  const std::uint64_t size = bytes.size();
  return transfer_all(send, socket, reinterpret_cast<const char*>(&size), sizeof size) &&
         transfer_all(send, socket, bytes.data(), size);
}

std::optional<Message> receive_message(int socket) try {
  std::uint64_t size = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<char*>(&size), sizeof size) || size > largest_message)
    return std::nullopt;
  std::string bytes(size, '\0');
  if (!transfer_all(recv, socket, bytes.data(), size)) return std::nullopt;
  return Message::unpack(bytes);
} catch (const Error&) {
  return std::nullopt;  // On the CPU, a variant may have overwritten anything in the worker.
}

Message WorkerSetup::to_message() const {
  Value::Map lists;
  for (const auto& [port, sizes] : shape.lists) {
    Value::List pairs;
    for (const ListCount& size : sizes) pairs.emplace_back(Value::List{size.lists, size.rows});
    lists.emplace_back(port, pairs);
  }
  Message message{"setup",
                  Value::Map{{"device", device},
                             {"memory", memory},
                             {"step", step},
                             {"split", shape.split},
                             {"slabs", as_pairs(shape.slabs)},
                             {"lists", lists},
                             {"item_limit", or_null(item_limit)},
                             {"settings", settings.size()},
                             {"plugins", plugins.size()}},
                  {pipeline}};
  for (const auto& [name, text] : settings)
    message.attachments.insert(message.attachments.end(), {name, text});
  message.attachments.insert(message.attachments.end(), plugins.begin(), plugins.end());
  attach(message, inspection);
  return message;
}

WorkerSetup WorkerSetup::from_message(const Message& message) {
  const auto integer = [&](std::string_view name) { return member(message.body, name).as_int(); };
  std::size_t used = 0;
  const auto next = [&] { return message.attachments.at(used++); };
  WorkerSetup setup;
  setup.pipeline = next();
  for (int i = 0; i < integer("settings"); ++i) setup.settings.push_back({next(), next()});
  for (int i = 0; i < integer("plugins"); ++i) setup.plugins.emplace_back(next());
  setup.inspection = detach(std::span(message.attachments).subspan(used));
  setup.device = member(message.body, "device").as_string();
  setup.memory = integer("memory");
  setup.step = static_cast<int>(integer("step"));
  setup.shape = shape_in(message.body);
  for (const auto& [port, pairs] : member(message.body, "lists").as_map()) {
    for (const Value& pair : pairs.as_list())
      setup.shape.lists[port].push_back({pair.as_list().at(0).as_int(), pair.as_list().at(1).as_int()});
  }
  setup.item_limit = member(message.body, "item_limit").as<std::optional<std::int64_t>>();
  return setup;
}

Message Runnable::to_message(const std::string& kind) const {
  Message message{kind, Value::Map{{"macros", Value::Map(macros.begin(), macros.end())},
                                   {"tolerance", criterion.tolerance},
                                   {"statistical_tolerance", or_null(criterion.statistical_tolerance)},
                                   {"is_bitwise", criterion.is_bitwise},
                                   {"integers_are_bitwise", criterion.integers_are_bitwise}}};
  attach(message, binaries);
  return message;
}

Runnable Runnable::from_message(const Message& message) {
  const Value& body = message.body;
  Runnable runnable{{},
                    detach(message.attachments),
                    {member(body, "tolerance").as_number(), member(body, "is_bitwise").as_bool(),
                     member(body, "integers_are_bitwise").as_bool()}};
  runnable.criterion.statistical_tolerance =
      member(body, "statistical_tolerance").as<std::optional<double>>();
  for (const auto& [job, macros] : member(body, "macros").as_map()) runnable.macros[job] = macros.as_map();
  return runnable;
}

Message GuardedRun::to_message() const {
  Message message = variant.to_message("guarded");
  message.body = Value::Map{{"variant", message.body},        {"device", device},
                            {"plugins", plugins.size()},      {"step", step},
                            {"inputs", inputs.size()},        {"split", slabs.split},
                            {"slabs", as_pairs(slabs.slabs)}, {"poison", poison},
                            {"input_guard", input_guard}};
  message.attachments.insert(message.attachments.end(), inputs.rbegin(), inputs.rend());
  message.attachments.insert(message.attachments.end(), plugins.rbegin(), plugins.rend());
  message.attachments.push_back(pipeline);
  return message;
}

GuardedRun GuardedRun::from_message(Message message) {
  const auto integer = [&](std::string_view name) { return member(message.body, name).as_int(); };
  const auto take_last = [&] {
    std::string last = std::move(message.attachments.at(message.attachments.size() - 1));
    message.attachments.pop_back();
    return last;
  };
  GuardedRun run{.device = member(message.body, "device").as_string(),
                 .plugins = {},
                 .pipeline = take_last(),
                 .step = static_cast<int>(integer("step")),
                 .slabs = shape_in(message.body),
                 .poison = static_cast<std::uint8_t>(integer("poison")),
                 .input_guard = static_cast<std::uint8_t>(integer("input_guard"))};
  for (int i = 0; i < integer("plugins"); ++i) run.plugins.emplace_back(take_last());
  for (int i = 0; i < integer("inputs"); ++i) run.inputs.push_back(take_last());
  run.variant = Runnable::from_message({"", member(message.body, "variant"), std::move(message.attachments)});
  return run;
}

}  // namespace kiln::tune

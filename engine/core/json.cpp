#include "kiln/json.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "kiln/error.hpp"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t max_json_depth = 256;

// The library searches an ordered object for each key that it adds, which is slow for many. So keys are
// looked up here, both ways. Of equal keys, the first keeps its place and the last gives the value.
template <class Entries>
auto& entry_called(const std::string& key, Entries& entries, std::map<std::string, std::size_t>& places) {
  const auto [place, is_new] = places.try_emplace(key, entries.size());
  if (is_new) entries.emplace_back(key, typename Entries::value_type::second_type());
  return entries[place->second].second;
}

Json convert(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.is_bool()) return value.as_bool();
  if (value.is_int()) return value.as_int();
  if (value.is_number()) return value.as_number();
  if (value.is_string()) return value.as_string();
  if (value.is_list()) {
    Json json = Json::array();
    for (const Value& item : value.as_list()) json.push_back(convert(item));
    return json;
  }
  Json json = Json::object();
  Json::object_t::Container& entries = json.get_ref<Json::object_t&>();
  entries.reserve(value.as_map().size());
  std::map<std::string, std::size_t> places;
  for (const auto& [key, item] : value.as_map()) entry_called(key, entries, places) = convert(item);
  return json;
}

class ValueBuilder : public nlohmann::json_sax<Json> {
 public:
  Value result;
  std::string problem;

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    return add(std::in_range<std::int64_t>(value) ? Value(value) : Value(static_cast<double>(value)));
  }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool key(std::string& name) override {
    stack_.back().key = std::move(name);
    return true;
  }
  bool end_array() override { return add(close().items); }
  bool end_object() override { return add(close().entries); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // Without the library's name for the exception, and its quotation, which has no bound.
    std::string_view text = error.what();
    text.remove_prefix(text.find(' ') + 1);
    problem = text.substr(0, std::min(text.find("; last read"), text.find(" parsing '")));
    return false;
  }

 private:
  struct Frame {
    bool is_map;
    Value::List items = {};
    Value::Map entries = {};
    std::map<std::string, std::size_t> places = {};
    std::string key = {};
  };

  bool open(bool is_map) {
    stack_.push_back({is_map});
    if (stack_.size() > max_json_depth)
      problem = fmt::format("nested more than {} levels deep", max_json_depth);
    return problem.empty();
  }

  Frame close() {
    Frame frame = std::move(stack_.back());
    stack_.pop_back();
    return frame;
  }

  bool add(Value value) {
    if (stack_.empty()) {
      result = std::move(value);
    } else if (Frame& frame = stack_.back(); frame.is_map) {
      entry_called(frame.key, frame.entries, frame.places) = std::move(value);
    } else {
      frame.items.push_back(std::move(value));
    }
    return true;
  }

  std::vector<Frame> stack_;
};

}  // namespace

std::string to_json(const Value& value) {
  return convert(value).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_compact_json(const Value& value) {
  return convert(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Value from_json(std::string_view text) {
  ValueBuilder builder;
  if (!Json::sax_parse(text, &builder)) fail("the text is not JSON: {}", builder.problem);
  return std::move(builder.result);
}

Value from_json(std::string_view text, const std::string& name) {
  try {
    return from_json(text);
  } catch (const Error& error) {
    refuse("{}: {}", name, error.what());
  }
}

}  // namespace kiln

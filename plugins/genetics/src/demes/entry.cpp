#include "demes/entry.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>

#include "demes/names.hpp"

namespace kiln::genetics::demes {
namespace {

constexpr std::size_t most_inherited_bytes = std::size_t{4} << 20;

/// NaN, which lies in no range, for what is not a number.
double number_in(const Value& value) {
  if (value.is_number()) return value.as_number();
  const std::string word = value.is_string() ? to_lower(value.as_string()) : "";
  return word == ".inf" || word == "+.inf" || word == "infinity" ? HUGE_VAL : std::nan("");
}

struct Rule {
  std::string_view expected;
  bool (*holds)(const Value&);
};

template <const Rule& ItemRule>
bool is_list_of(const Value& value) {
  return value.is_list() && std::ranges::all_of(value.as_list(), ItemRule.holds);
}

constexpr Rule any_text{"text", [](const Value& v) { return v.is_string(); }};
constexpr Rule word{"text", [](const Value& v) { return v.is_string() && !v.as_string().empty(); }};
constexpr Rule mapping{"a mapping", [](const Value& v) { return v.is_map(); }};
constexpr Rule name{"a name of letters, digits and underscores that starts with no digit",
                    [](const Value& v) { return v.is_string() && is_deme_name(v.as_string()); }};
constexpr Rule start{"a time above 0", [](const Value& v) { return number_in(v) > 0; }};
constexpr Rule end{"a finite time of 0 or more",
                   [](const Value& v) { return v.is_number() && v.as_number() >= 0; }};
constexpr Rule positive{"a finite number above 0",
                        [](const Value& v) { return v.is_number() && v.as_number() > 0; }};
constexpr Rule rate{"a number from 0 to 1",
                    [](const Value& v) { return number_in(v) >= 0 && number_in(v) <= 1; }};
constexpr Rule share{"", [](const Value& v) { return number_in(v) > 0 && number_in(v) <= 1; }};
constexpr Rule growth{"constant, exponential or linear",
                      [](const Value& v) { return v == "constant" || v == "exponential" || v == "linear"; }};
constexpr Rule words{"a list of texts", is_list_of<word>};
constexpr Rule mappings{"a list of mappings", is_list_of<mapping>};
constexpr Rule names{"a list of demes' names", is_list_of<name>};
constexpr Rule shares{"a list of numbers above 0 and up to 1", is_list_of<share>};
constexpr Rule some_names{"a list of one or more demes' names",
                          [](const Value& v) { return names.holds(v) && !v.as_list().empty(); }};
constexpr Rule pulse_shares{"a list of one or more numbers above 0 that add up to at most 1",
                            [](const Value& v) {
                              if (!shares.holds(v)) return false;
                              double sum = 0;
                              for (const Value& item : v.as_list()) sum += item.as_number();
                              return sum > 0 && sum <= 1 + 1e-9;
                            }};

const std::map<std::string, Rule>& rules_of(Kind kind) {
  static const std::map<Kind, std::map<std::string, Rule>> rules = {
      {Kind::model,
       {{"description", any_text},
        {"doi", words},
        {"time_units", word},
        {"generation_time", positive},
        {"metadata", mapping},
        {"defaults", mapping},
        {"demes", mappings},
        {"migrations", mappings},
        {"pulses", mappings}}},
      {Kind::defaults, {{"deme", mapping}, {"epoch", mapping}, {"migration", mapping}, {"pulse", mapping}}},
      {Kind::local_defaults, {{"epoch", mapping}}},
      {Kind::deme_defaults,
       {{"description", any_text}, {"start_time", start}, {"ancestors", names}, {"proportions", shares}}},
      {Kind::deme,
       {{"name", name},
        {"description", any_text},
        {"start_time", start},
        {"ancestors", names},
        {"proportions", shares},
        {"epochs", mappings},
        {"defaults", mapping}}},
      {Kind::epoch,
       {{"end_time", end},
        {"start_size", positive},
        {"end_size", positive},
        {"size_function", growth},
        {"selfing_rate", rate},
        {"cloning_rate", rate}}},
      {Kind::migration,
       {{"demes", names},
        {"source", name},
        {"dest", name},
        {"start_time", start},
        {"end_time", end},
        {"rate", rate}}},
      {Kind::pulse,
       {{"sources", some_names}, {"dest", name}, {"time", positive}, {"proportions", pulse_shares}}}};
  return rules.at(kind);
}

}  // namespace

Entry::Entry(const Document& document) : Entry(document, "", document.file.content, Kind::model) {}

Entry::Entry(const Document& document, std::string path, const Value& value, Kind kind)
    : document_(&document), path_(std::move(path)) {
  if (!value.is_map()) reject("", "expected a Demes model: a mapping with 'time_units' and 'demes'");
  fields_ = value.as_map();
  const std::map<std::string, Rule>& rules = rules_of(kind);
  for (const auto& [key, field] : fields_) {
    const auto rule = rules.find(key);
    if (rule == rules.end()) {
      std::vector<std::string> keys;
      keys.reserve(rules.size());
      for (const auto& known : rules) keys.push_back(known.first);
      reject(key, "unknown key; " + suggest(key, keys));
    }
    if (!rule->second.holds(field)) {
      reject(key, fmt::format("expected {}, not {}'{:.60}'", rule->second.expected,
                              field.is_string() ? "the text " : "", field.to_string()));
    }
  }
}

Entry Entry::child(std::string_view key, Kind kind) const {
  return {*document_, path_of(key), has(key) ? required(key) : Value::Map{}, kind};
}

std::vector<Entry> Entry::children(std::string_view key, Kind kind) const {
  std::vector<Entry> entries;
  if (!has(key)) return entries;
  for (const Value& item : required(key).as_list()) {
    entries.push_back({*document_, fmt::format("{}[{}]", path_of(key), entries.size()), item, kind});
  }
  return entries;
}

Entry Entry::over(const Entry& defaults) const {
  Entry merged = *this;
  for (const auto& field : defaults.fields_) {
    if (has(field.first)) continue;
    merged.fields_.push_back(field);
    document_->inherited_bytes += field.second.to_string().size();
  }
  if (document_->inherited_bytes > most_inherited_bytes) {
    reject("", fmt::format("the defaults add more than {} to the model", format_bytes(most_inherited_bytes)));
  }
  return merged;
}

Entry Entry::blank() const { return {*document_, path_, Value::Map{}, Kind::epoch}; }

const Value& Entry::required(std::string_view key) const {
  const Value* value = find(fields_, key);
  if (value == nullptr) reject(key, fmt::format("'{}' is missing", key));
  return *value;
}

std::optional<double> Entry::number(std::string_view key) const {
  return has(key) ? std::optional(number_in(required(key))) : std::nullopt;
}

std::string Entry::text(std::string_view key) const { return has(key) ? required(key).as_string() : ""; }

std::vector<double> Entry::numbers(std::string_view key) const {
  std::vector<double> result;
  if (has(key))
    std::ranges::transform(required(key).as_list(), std::back_inserter(result), &Value::as_number);
  return result;
}

std::vector<std::string> Entry::texts(std::string_view key) const {
  std::vector<std::string> result;
  if (has(key))
    std::ranges::transform(required(key).as_list(), std::back_inserter(result), &Value::as_string);
  return result;
}

void Entry::reject(std::string_view key, const std::string& cause) const {
  const std::map<std::string, int>& lines = document_->file.lines;
  const std::string path = lines.contains(path_of(key)) ? path_of(key) : path_;
  refuse("{}:{}: {}{}{}", document_->name, lines.at(path), path, path.empty() ? "" : ": ", cause);
}

std::string Entry::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
}

}  // namespace kiln::genetics::demes

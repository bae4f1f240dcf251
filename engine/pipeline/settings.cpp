#include "pipeline/settings.hpp"

#include <algorithm>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

std::vector<std::string_view> parts_between(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(trim(text.substr(0, at)));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(trim(text));
  return parts;
}

std::string with_points(std::string_view text) {
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  return pointed;
}

// YAML would take "0,5, 1,5" for four numbers.
void refuse_decimal_commas(const std::string& source, std::string_view list) {
  for (const std::string_view separator : {", ", ";", " "}) {
    const std::vector<std::string_view> parts = parts_between(trim(list), separator);
    const auto is_number = [](std::string_view part) {
      return !part.starts_with(',') && !part.ends_with(',') && parse_number(with_points(part));
    };
    const auto suspect = std::ranges::find_if(parts, [](auto part) { return part.find(',') != part.npos; });
    if (parts.size() < 2 || suspect == parts.end() || !std::ranges::all_of(parts, is_number)) continue;
    refuse("{}: '{}' may be one number or two; write a decimal point, as in {}, and commas between numbers",
           source, *suspect, with_points(*suspect));
  }
}

// Only brackets and quotes bring in YAML's syntax, so that "scan #2: final.h5" stays one file name.
bool is_yaml(std::string_view text) { return text.find_first_of("[{\"'") == 0; }

Node plain_scalar(std::string_view text) {
  if (text.empty() || text == "~" || to_lower(text) == "null") return {};
  return {.kind = Node::Kind::scalar, .text = std::string(text)};
}

Node parse_typed(const std::string& source, std::string_view text, Diagnostics& diagnostics) {
  if (!is_yaml(text)) return plain_scalar(text);
  if (text.starts_with('[') && text.ends_with(']'))
    refuse_decimal_commas(source, text.substr(1, text.size() - 2));
  try {
    return parse_yaml(text, source, diagnostics);
  } catch (const Error& error) {
    refuse("{}; if it is meant as text, put it in YAML's quotes", error.what());
  }
}

Node parse_typed_list(const std::string& source, std::string_view text, Diagnostics& diagnostics) {
  if (text.starts_with('[')) return parse_typed(source, text, diagnostics);
  std::vector<std::string_view> parts = parts_between(text, ",");
  if (std::ranges::any_of(parts, is_yaml)) return parse_typed(source, fmt::format("[{}]", text), diagnostics);
  refuse_decimal_commas(source, text);
  if (parts.back().empty()) parts.pop_back();
  Node list{.kind = Node::Kind::list};
  for (const std::string_view part : parts) {
    if (part.empty()) refuse("{}: a value is missing between two commas", source);
    list.items.push_back(plain_scalar(part));
  }
  return list;
}

}  // namespace

Node parse_setting(const std::string& source, const Setting& setting, Diagnostics& diagnostics) {
  Node node = parse_typed(source, trim(setting.text), diagnostics);
  node.where.source = source;
  return node;
}

Node parse_list_setting(const std::string& option, const Setting& setting, const Location& use,
                        Diagnostics& diagnostics) {
  const std::string source = option + " " + setting.name;
  Node list = parse_typed_list(source, trim(setting.text), diagnostics);
  relocate(list, {use.file, use.line, use.column, source});
  return list;
}

void relocate(Node& node, const Location& where) {
  node.where = where;
  for (Node& item : node.items) relocate(item, where);
  for (auto& entry : node.entries) {
    entry.where = where;
    relocate(entry.value, where);
  }
}

}  // namespace kiln

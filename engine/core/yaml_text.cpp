#include "core/yaml_text.hpp"

#include <algorithm>

#include "core/yaml.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

bool has_content(std::string_view line) { return !trim(line).empty() && trim(line)[0] != '#'; }

}  // namespace

void check_yaml_text(std::string_view text, const std::string& name) {
  constexpr std::size_t most_marks = 2 * max_yaml_weight / yaml_node_weight;
  std::size_t marks = 0;
  int line = 1;
  for (const char& c : text) {
    if (c == '\n') ++line;
    if (static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' && c != '\r')
      refuse("{}:{}: remove the control character {}", name, line, excerpt({&c, 1}));
    if (std::string_view("[{,'\"&*!").find(c) != std::string_view::npos && ++marks > most_marks)
      refuse("{}: the document is too large: it has more than {} brackets, commas and quotes", name,
             most_marks);
  }
}

std::string without_indenting_tabs(std::string_view text) {
  bool uses_spaces = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    uses_spaces |= line.starts_with(' ') && has_content(line);
  }
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest);
    const bool is_mended = !uses_spaces || !has_content(line);
    for (; line.starts_with(' ') || (is_mended && line.starts_with('\t')); line.remove_prefix(1))
      result += line[0] == '\t' ? "  " : " ";
    if (line.starts_with("-\t")) {
      result += "- ";
      line.remove_prefix(2);
    }
    result += line;
  }
  return result;
}

std::string hint_for_line(std::string_view text, int line_index) {
  std::string_view line;
  for (int number = 1; number <= line_index + 1 && !text.empty(); ++number) {
    line = take_line(text);
    const std::string_view code = line.substr(0, line.find('#'));
    if (code.starts_with("```")) return fmt::format("; remove the Markdown fence on line {}", number);
    if (code.find("\u00a0") != std::string::npos)
      return fmt::format("; line {} holds a no-break space, so retype its spaces", number);
    if (std::ranges::count(code, '"') % 2 == 1)
      return fmt::format("; is the quote on line {} closed?", number);
    if (number == 1 && line_index > 0 && has_content(line) &&
        code.find_first_of(":-[{%") == std::string::npos)
      return "; if line 1 is a title, start it with #";
  }
  if (line.find('\t') < line.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  for (const char* tag : {": !", "- !", "[!", ", !"}) {
    if (line.find(tag) != std::string::npos) return "; if a value starts with '!', put the text in quotes";
  }
  if (line.find('\\', line.find('"')) != std::string::npos)
    return "; put text with backslashes in single quotes";
  if (line.find("${") != std::string::npos && line.find_first_of("[{") < line.find("${"))
    return "; inside [] or {}, put a variable in quotes: \"${name}\"";
  return "";
}

}  // namespace kiln

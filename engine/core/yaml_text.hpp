// What is done to YAML's text around the parser, which takes some files that it should not, and refuses
// others without naming the cause.
#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// Refuses control characters, and more punctuation than a document within the limits can have: the parser
/// may hold all of it in memory before it yields a value.
void check_yaml_text(std::string_view text, const std::string& name);

/// Replaces the tabs that indent empty lines and comments. If all indentation starts with a tab, its meaning
/// does not depend on an editor's setting, and each tab becomes two spaces.
std::string without_indenting_tabs(std::string_view text);

/// The end of a message about a syntax error on a line, counted from 0. Its cause may lie on an earlier one.
std::string hint_for_line(std::string_view text, int line_index);

}  // namespace kiln

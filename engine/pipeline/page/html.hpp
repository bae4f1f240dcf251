// What Kiln's pages share. A page is one file that loads nothing else and runs no script.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kiln {

/// Whether the name ends in .html or .htm.
bool names_a_page(const std::filesystem::path& path);

/// Text that stays text, in an element or in a quoted attribute.
std::string escaped(std::string_view text);

/// `title` is text; `style` adds to the rules that all pages have.
std::string html_page(const std::string& title, std::string_view style, const std::string& body);

}  // namespace kiln

// GitHub's Markdown, from text that anyone may have written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::cli::markdown {

/// Shows as written, except that what stands between two backticks stays code.
std::string text(std::string_view plain);
std::string code(std::string_view plain);
/// A link to the heading that reads `heading`, on this page or another.
std::string link(const std::string& label, std::string_view heading, const std::string& page = "");

/// Of cells that are Markdown already. Columns that are empty throughout are left out, and so is a table
/// without rows.
std::string table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows);

/// The blocks that are not empty, with blank lines between them.
std::string blocks(std::vector<std::string> parts);

}  // namespace kiln::cli::markdown

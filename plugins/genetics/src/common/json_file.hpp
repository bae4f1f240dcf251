#pragma once

#include <filesystem>
#include <kiln/task.hpp>

namespace kiln::genetics {

/// `path` is that of an `output_path` parameter.
void write_json(Context& context, const std::filesystem::path& path, const Value& content);

}  // namespace kiln::genetics

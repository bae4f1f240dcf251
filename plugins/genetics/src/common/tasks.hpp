// What the operations that take their arrays whole share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <kiln/plan.hpp>
#include <vector>

#include "formats/staging.hpp"

namespace kiln::genetics {

/// For `Plan::start`: a task that is one call of `work`.
std::function<std::unique_ptr<Task>(Context&)> run_whole(std::function<void(Context&, const Slab&)> work);

std::optional<std::filesystem::path> optional_path(const Step& step, std::string_view name);
/// The same, but refuses a name that does not end in .png.
std::optional<std::filesystem::path> plot_path(const Step& step, std::string_view name);

void write_json(Context& context, const std::filesystem::path& path, const Value& content);

/// Waits for the device.
template <class T>
std::vector<T> fetch(Context& context, const void* device, std::int64_t count) {
  std::vector<T> values(count);
  context.download(values.data(), device, values.size() * sizeof(T));
  return values;
}

}  // namespace kiln::genetics

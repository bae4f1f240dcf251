#include "common/tasks.hpp"

#include <kiln/json.hpp>
#include <kiln/text.hpp>
#include <utility>

namespace kiln::genetics {
namespace {

class WholeTask : public Task {
 public:
  explicit WholeTask(std::function<void(const Slab&)> work) : work_(std::move(work)) {}
  void run(const Slab& slab) override { work_(slab); }

 private:
  std::function<void(const Slab&)> work_;
};

}  // namespace

std::function<std::unique_ptr<Task>(Context&)> run_whole(std::function<void(Context&, const Slab&)> work) {
  const auto shared = std::make_shared<decltype(work)>(std::move(work));
  return [shared](Context& context) {
    return std::make_unique<WholeTask>([shared, &context](const Slab& slab) { (*shared)(context, slab); });
  };
}

std::optional<std::filesystem::path> optional_path(const Step& step, std::string_view name) {
  return step.param(name).is_null() ? std::nullopt : std::optional(step.path(name));
}

std::optional<std::filesystem::path> plot_path(const Step& step, std::string_view name) {
  auto path = optional_path(step, name);
  if (path && to_lower(path->extension().string()) != ".png")
    step.refuse_param(name, "a plot's name must end in .png");
  return path;
}

void write_json(Context& context, const std::filesystem::path& path, const Value& content) {
  const std::string text = to_json(content);
  formats::BinaryFile file(formats::stage(context, path));
  file.write(0, text.data(), text.size());
  file.close();
}

}  // namespace kiln::genetics

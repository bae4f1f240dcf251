#include "cli/pipeline_arguments.hpp"

#include <algorithm>
#include <array>

#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/find_pipeline.hpp"
#include "pipeline/page/html.hpp"
#include "tune/winners.hpp"

namespace kiln::cli {
namespace {

Setting parse_setting(std::string_view usage, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) refuse("{}, not '{}'", usage, text);
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

std::string advice_on_number_in(std::string_view quantity) {
  return decimal_point_advice(quantity.substr(0, quantity.find_first_not_of("0123456789,")));
}

}  // namespace

PipelineRequest request_for(const PipelineArguments& arguments, const std::optional<Target>& target) {
  PipelineRequest request{find_pipeline(arguments.pipeline), {}, target};
  for (const std::string& text : arguments.settings)
    request.settings.push_back(parse_setting("--set takes NAME=VALUE", text));
  for (const std::string& text : arguments.sweeps)
    request.sweeps.push_back(parse_setting("--sweep takes STEP_ID.PARAMETER=VALUES", text));
  return request;
}

Pipeline load(Engine& engine, const PipelineArguments& arguments, const std::optional<Target>& target,
              const std::string& device_name) {
  PipelineRequest request = request_for(arguments, target);
  request.find_tuned = tune::stored_winners(engine, device_name);
  return load_pipeline(request, engine.registry());
}

Target parse_arch(const std::string& text) {
  const auto target = Target::parse(text);
  if (!target) refuse("--arch takes cpu or an architecture such as sm_90, not '{}'", text);
  return {target->backend, target->arch};
}

double parse_duration(std::string_view option, std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units = {
      {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"", 1}}};
  for (const auto& [unit, seconds] : units) {
    if (!text.ends_with(unit)) continue;
    const double count = parse_number(text.substr(0, text.size() - unit.size())).value_or(0);
    if (count > 0) return count * seconds;
  }
  refuse("{} takes a time such as 500ms, 60s or 5m, not '{}'{}", option, text, advice_on_number_in(text));
}

RunOptions run_options(const PipelineArguments& arguments) {
  const std::size_t bytes = parse_bytes(arguments.memory).value_or(0);
  if (bytes == 0 && !arguments.memory.empty())
    refuse("--memory takes a size such as 256M or 4G, not '{}'{}", arguments.memory,
           advice_on_number_in(arguments.memory));
  return {.memory = bytes,
          .resume = arguments.resume,
          .takes_previews = std::ranges::any_of(arguments.reports, names_a_page)};
}

}  // namespace kiln::cli

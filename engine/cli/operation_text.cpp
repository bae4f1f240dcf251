#include "cli/operation_text.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

std::string one_of(std::vector<std::string> words) {
  if (words.size() < 2) return join(words);
  const std::string last = words.back();
  words.pop_back();
  return join(words) + " or " + last;
}

// Whichever is shorter: the types that are taken, or the real ones that are not.
std::string describe_dtypes(const std::vector<DType>& dtypes) {
  std::vector<std::string> taken;
  std::vector<std::string> left_out;
  for (int i = 0; i <= static_cast<int>(DType::complex128); ++i) {
    const auto dtype = static_cast<DType>(i);
    if (contains(dtypes, dtype)) {
      taken.emplace_back(name_of(dtype));
    } else if (!is_complex(dtype)) {
      left_out.emplace_back(name_of(dtype));
    }
  }
  if (std::ranges::any_of(dtypes, is_complex) || taken.size() <= left_out.size() + 2) return one_of(taken);
  return left_out.empty() ? "any real type" : "any real type but " + one_of(left_out);
}

}  // namespace

std::vector<const Manifest*> usable_manifests(Engine& engine, Needs needs) {
  std::vector<const Manifest*> manifests;
  for (Plugin& plugin : engine.registry().plugins()) {
    try {
      if (needs == Needs::library) plugin.load();
      manifests.push_back(&plugin.manifest());
    } catch (const Error& error) {
      engine.warn(fmt::format("the plugin '{}' cannot be used:\n{}", plugin.name(), error.what()));
    }
  }
  std::ranges::sort(manifests, {}, &Manifest::name);
  return manifests;
}

std::string describe_array(const Port& port) {
  std::vector<std::string> ranks(port.ranks.size());
  std::ranges::transform(port.ranks, ranks.begin(), [](int rank) { return fmt::format("{}-D", rank); });
  std::vector<std::string> facts = {port.like.empty() ? "" : "like " + port.like,
                                    describe_dtypes(port.dtypes), one_of(ranks),
                                    port.is_ragged ? "ragged" : "", port.optional ? "optional" : ""};
  std::erase(facts, "");
  return join(facts, "; ");
}

std::string describe_purpose(const Port& port) {
  if (port.from_operation.empty()) return port.summary;
  return sentences(
      {port.summary,
       fmt::format("Unless it is connected{}, it is the output `{}` of an implied step of {}{}.",
                   port.unless.empty() ? "" : " or `" + port.unless + "` is given", port.from_output,
                   port.from_operation, port.when ? ", if `" + port.when->expression.text() + "`" : "")});
}

std::string describe_values(const Param& param) {
  return param.describe_type() + (param.unit.empty() ? "" : ", in " + param.unit);
}

std::string describe_default(const Param& param) {
  if (param.fallback) return "default " + param.fallback->to_value().to_string();
  return param.optional ? "optional" : "required";
}

std::string describe_requirements(const Kernel& kernel) {
  const auto& arch = kernel.required_arch;
  if (kernel.required_backend == Target::Backend::cpu) return "the CPU";
  std::string gpu = arch ? arch->to_string() + (arch->arch_specific ? "" : " or later") : "a GPU";
  if (kernel.required_backend) return gpu;
  return arch ? gpu + ", or the CPU" : "";
}

std::string describe_accuracy(const Kernel& kernel) {
  std::string text = kernel.accuracy ? kernel.accuracy->expression.text() : "'exact'";
  for (const std::string& name : accuracy_names) {
    if (text == "'" + name + "'") return name;
  }
  return text;
}

std::string sentences(std::vector<std::string> parts) {
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return join(parts, " ");
}

}  // namespace kiln::cli

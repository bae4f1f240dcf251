#include "device/target.hpp"

#include <fmt/core.h>

#include "kiln/text.hpp"

namespace kiln {

std::string Target::to_string() const {
  return is_cuda() ? fmt::format("sm_{}{}", arch, arch_specific ? "a" : "") : "cpu";
}

std::optional<Target> Target::parse(std::string_view text) {
  if (text == "cpu") return Target{};
  if (!text.starts_with("sm_")) return std::nullopt;
  const bool specific = text.ends_with('a');
  const auto number = parse_int(text.substr(3, text.size() - (specific ? 4 : 3)));
  // Hopper was the first to have instructions of its own.
  if (!number || *number < (specific ? 90 : 10) || *number > 999) return std::nullopt;
  const Target target{Backend::cuda, static_cast<int>(*number), specific};
  return target.to_string() == text ? std::optional(target) : std::nullopt;
}

}  // namespace kiln

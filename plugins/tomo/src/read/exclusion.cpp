#include "read/exclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace kiln::tomo {
namespace {

std::optional<Range> excluded_range(const Value& entry, std::int64_t count) {
  if (entry.is_int()) {
    const std::int64_t index = entry.as_int();
    return index >= 0 && index < count ? std::optional(Range{index, index + 1}) : std::nullopt;
  }
  if (!entry.is_list() || entry.as_list().size() != 2 ||
      !std::ranges::all_of(entry.as_list(), &Value::is_int))
    return std::nullopt;
  const Range range{entry.as_list()[0].as_int(), entry.as_list()[1].as_int()};
  return range.begin >= 0 && range.begin < range.end && range.end <= count ? std::optional(range)
                                                                           : std::nullopt;
}

}  // namespace

Indices kept_frames(const Step& step, const std::string& kind, std::int64_t count, std::int64_t stride) {
  const std::string param = "exclude_" + kind;
  const Value& given = step.param(param);
  Value::List entries;
  if (!given.is_null()) entries = given.is_list() ? given.as_list() : Value::List{given};

  std::vector<bool> is_excluded(count);
  for (const Value& entry : entries) {
    const std::optional<Range> range = excluded_range(entry, count);
    if (!range) {
      step.refuse_param(param,
                        fmt::format("{} is neither an index nor a range [first, end] among the scan's {} {}, "
                                    "which count from 0; write, for example, [0, 3, [10, 20]]",
                                    entry.to_string(), count, kind));
    }
    std::fill(is_excluded.begin() + range->begin, is_excluded.begin() + range->end, true);
  }
  Indices kept;
  for (std::int64_t i = 0; i < count; ++i) {
    if (i % stride == 0 && !is_excluded[i]) kept.push_back(i);
  }
  if (kept.empty() && count > 0)
    step.refuse_param(param, fmt::format("this leaves none of the {} {}", count, kind));
  return kept;
}

}  // namespace kiln::tomo

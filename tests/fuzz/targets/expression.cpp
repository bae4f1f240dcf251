// The small languages of the core: a manifest's expressions, sizes such as "256M", and JSON.
#include "core/expression.hpp"

#include <limits>

#include "fuzz/harness.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(expression) {
  if (input.starts_with('{') || input.starts_with('[')) {
    const Value value = from_json(input, "input.json");
    require(from_json(to_json(value)) == value, "JSON reads back as it was written");
    return;
  }
  parse_bytes(input);
  using Limits = std::numeric_limits<std::int64_t>;
  static const Value::Map variables = {{"n", 640},
                                       {"most", Limits::max()},
                                       {"least", Limits::min()},
                                       {"x", 0.5},
                                       {"on", true},
                                       {"MODE", "fast"},
                                       {"a", Value::List{3, 0, Limits::max()}},
                                       {"b", Value::List{4, 5}}};
  const Expression expression(input);
  static_cast<void>(expression.evaluate(variables));
  is_accepted([&] { static_cast<void>(expression.integer(variables)); });
}

}  // namespace
}  // namespace kiln::fuzz

#include "author/case_check.hpp"

#include <algorithm>

#include "author/expected.hpp"
#include "kiln/error.hpp"

namespace kiln::author {
namespace {

// Bytes of 0xff are NaN in any floating type. These are finite, and far from the inputs.
constexpr std::uint8_t other_fill = 0x47;
constexpr double half_precision = 1e-3;

class FlawFound : public std::runtime_error {
 public:
  explicit FlawFound(const std::string& text, bool refused = false)
      : runtime_error(text), is_refusal(refused) {}
  bool is_refusal;
};

// Any one poison could be the right value, but not two.
void require_written(const std::string& port, const SmallArray& first, const SmallArray& second) {
  const std::size_t size = size_of(first.dtype);
  const std::string poison(size, static_cast<char>(Stand::Run{}.poison));
  const std::string other_poison(size, static_cast<char>(other_fill));
  std::vector<std::int64_t> unwritten;
  for (std::size_t at = 0; at < first.bytes.size(); at += size) {
    if (first.bytes.compare(at, size, poison) == 0 && second.bytes.compare(at, size, other_poison) == 0)
      unwritten.push_back(static_cast<std::int64_t>(at / size));
  }
  if (unwritten.empty()) return;
  throw FlawFound(fmt::format("it leaves {} of the {} elements of '{}' unwritten; the first is {}",
                              unwritten.size(), element_count(first.shape), port,
                              first.index_of(unwritten[0])));
}

// About three, of an odd size if the step allows it.
std::vector<Range> slabs_of(Range items, std::int64_t granule) {
  const std::int64_t size = round_up(items.size() / 3 | 1, granule);
  std::vector<Range> slabs;
  for (std::int64_t begin = items.begin; begin < items.end; begin += size)
    slabs.push_back({begin, std::min(begin + size, items.end)});
  return slabs;
}

}  // namespace

CaseCheck::CaseCheck(Stand& stand, const TestCase& settled, const StagedCase& staged, TypicalSizes& typical)
    : stand_(stand),
      settled_(settled),
      staged_(staged),
      typical_(typical),
      expected_(expected_outputs(stand, settled, staged)) {}

std::optional<Flaw> CaseCheck::check(const Contestant& variant) {
  try {
    SmallArrays outputs = run_whole(variant);
    compare_with_expected(variant, outputs);
    compare_with_reference(variant, outputs);
    for (const auto& [port, array] : outputs) typical_.try_emplace(port, array.root_mean_square());
    if (!reference_) reference_ = {variant.name, outputs, variant.runnable.criterion};
    for (int split = 0; split < std::ssize(variant.step.plan.splits); ++split)
      run_in_slabs(variant, split, outputs);
    return std::nullopt;
  } catch (const FlawFound& flaw) {
    return Flaw{flaw.what(), flaw.is_refusal};
  }
}

SmallArrays CaseCheck::run(const Contestant& variant, const Stand::Run& how,
                           const std::string& circumstance) {
  auto [measurement, outputs] = stand_.run(staged_, variant.runnable, how);
  if (measurement.is_correct()) return outputs;
  throw FlawFound(circumstance + measurement.reason,
                  circumstance.empty() && measurement.verdict == tune::Verdict::constraints);
}

std::optional<std::string> CaseCheck::first_difference(const SmallArrays& actual, const SmallArrays& expected,
                                                       const tune::Criterion& criterion) {
  for (const auto& [port, array] : expected) {
    const double typical = typical_.contains(port) ? typical_[port] : 0;
    if (const auto how = difference(actual.at(port), array, criterion, typical))
      return fmt::format("'{}' {}", port, *how);
  }
  return std::nullopt;
}

// Two runs between different surroundings must agree. If they do not, a third tells which of them mattered.
SmallArrays CaseCheck::run_whole(const Contestant& variant) {
  const tune::Criterion& criterion = variant.runnable.criterion;
  SmallArrays first = run(variant, {});
  const SmallArrays second = run(variant, {.poison = other_fill, .input_guard = other_fill});
  const auto change = first_difference(first, second, criterion);
  const SmallArrays third = change ? run(variant, {.poison = other_fill}) : second;
  for (const auto& [port, array] : first) require_written(port, array, third.at(port));
  if (!change) return first;
  std::string cause = "two runs give different results, as after a race or a missing __syncthreads";
  if (!first_difference(third, second, criterion)) {
    cause = "it uses what an output held before; 'zeroed: true' on the port, or Context::fill, clears that";
  } else if (!first_difference(third, first, criterion)) {
    cause = "it reads outside an input, for its result changes with what lies there";
  }
  throw FlawFound(fmt::format("{}\nbetween two runs, {}", cause, *change));
}

// A kernel's own `tolerance` and `verify` are about its reference variant, so here its class decides.
void CaseCheck::compare_with_expected(const Contestant& variant, const SmallArrays& outputs) {
  Accuracy accuracy = Accuracy::exact;
  for (const Variant& one : variant.step.variants) accuracy = std::max(accuracy, one.accuracy);
  for (const auto& [port, array] : expected_) {
    const double rounding = outputs.at(port).dtype == DType::float16 ? half_precision : 0;
    const double usual = std::max({tune::bound_of(accuracy), variant.runnable.criterion.tolerance, rounding});
    const tune::Criterion criterion{settled_.tolerance.value_or(usual), false,
                                    !settled_.tolerance && accuracy == Accuracy::exact};
    if (const auto how = first_difference(outputs, {{port, array}}, criterion))
      throw FlawFound(fmt::format("against {}, {}", describe(settled_.expected.at(port)), *how));
  }
}

void CaseCheck::compare_with_reference(const Contestant& variant, const SmallArrays& outputs) {
  if (!reference_) return;
  // The reference may itself be the less accurate one.
  const tune::Criterion& own = variant.runnable.criterion;
  const tune::Criterion& criterion =
      reference_->criterion.tolerance > own.tolerance ? reference_->criterion : own;
  if (const auto how = first_difference(outputs, reference_->outputs, criterion))
    throw FlawFound(fmt::format("against the variant {}, {}", reference_->name, *how));
}

void CaseCheck::run_in_slabs(const Contestant& variant, int split, const SmallArrays& whole) {
  const Split& cut = variant.step.plan.splits[split];
  auto port = std::ranges::find_if(cut.axes, [&](const auto& entry) { return whole.contains(entry.first); });
  if (port == cut.axes.end()) port = cut.axes.begin();
  const auto& [name, axis] = *port;
  const std::int64_t extent = (whole.contains(name) ? whole : staged_.inputs).at(name).shape[axis];
  const std::vector<Range> slabs = slabs_of(cut.sample.value_or(Range{0, extent}), cut.granule);
  if (slabs.empty()) return;
  has_cut_ |= slabs.size() > 1;

  const std::string circumstance = fmt::format("in slabs of {} along axis {}, ", slabs[0].size(), axis);
  const auto how =
      first_difference(run(variant, {{split, slabs}}, circumstance), whole, variant.runnable.criterion);
  if (!how) return;
  throw FlawFound(
      fmt::format("{}{}\nit is right when run whole, so the halo of {} is too small, or the work cannot be "
                  "cut along that axis",
                  circumstance, *how, cut.halo));
}

}  // namespace kiln::author

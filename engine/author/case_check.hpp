#pragma once

#include <map>
#include <optional>
#include <string>

#include "author/stand.hpp"

namespace kiln::author {

/// A variant that is ready to run.
struct Contestant {
  std::string name;  ///< Its macros.
  PlannedStep step;
  tune::Runnable runnable;
};

struct Flaw {
  std::string text;
  bool is_refusal = false;  ///< Nothing went wrong but that the launch or the task refused the case.
};

/// For each output, the root mean square that it had on a large case.
using TypicalSizes = std::map<std::string, double>;

/// Checks one variant after another on one case. The first that is sound becomes the reference for the
/// others.
class CaseCheck {
 public:
  /// Fills in the sizes that `typical` lacks.
  CaseCheck(Stand& stand, const TestCase& settled, const StagedCase& staged, TypicalSizes& typical);

  std::optional<Flaw> check(const Contestant& variant);
  void forget_reference() { reference_.reset(); }
  [[nodiscard]] bool has_cut() const { return has_cut_; }

 private:
  struct Reference {
    std::string name;
    SmallArrays outputs;
    tune::Criterion criterion;
  };

  // Each throws the flaw that it finds.
  SmallArrays run(const Contestant& variant, const Stand::Run& how, const std::string& circumstance = "");
  SmallArrays run_whole(const Contestant& variant);
  void compare_with_expected(const Contestant& variant, const SmallArrays& outputs);
  void compare_with_reference(const Contestant& variant, const SmallArrays& outputs);
  void run_in_slabs(const Contestant& variant, int split, const SmallArrays& whole);

  std::optional<std::string> first_difference(const SmallArrays& actual, const SmallArrays& expected,
                                              const tune::Criterion& criterion);

  Stand& stand_;
  const TestCase& settled_;
  const StagedCase& staged_;
  TypicalSizes& typical_;
  SmallArrays expected_;
  std::optional<Reference> reference_;
  bool has_cut_ = false;
};

}  // namespace kiln::author

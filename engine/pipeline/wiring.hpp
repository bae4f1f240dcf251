#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln {

/// Connects the inputs of a pipeline's steps, in the order of the file, and leaves out those that are
/// dropped.
class Wiring {
 public:
  Wiring(std::vector<PlannedStep>& steps, Diagnostics& diagnostics)
      : steps_(steps), diagnostics_(diagnostics) {}

  void drop(int step) { dropped_.insert(step); }
  /// False, with or without a message, unless every input that the step needs comes from one that was
  /// planned.
  bool connect(int step, const Fields& fields);
  /// Whether a step that is not dropped takes one of its outputs.
  [[nodiscard]] bool is_used(int step) const;
  /// Removes the dropped steps, renumbers the rest, and returns the ids of those removed.
  std::vector<std::string> remove_dropped();

 private:
  /// Where a reference leads: to an output, to a mistake, or to nothing.
  struct Link {
    std::optional<PortId> source = {};
    bool is_broken = false;
    std::string dropped_id = {};  ///< The reason for nothing.
  };

  Link first_present(int step, const std::string& input, const Node& references);
  Link named(int step, const std::string& input, const Node& reference);
  Link previous(int step, const std::string& input);
  Link output_of(int producer, std::string port, const std::string& input, const Location& where);
  void report_unconnected(const StepSpec& step, const Port& port, const Link& link, const Location& where);

  std::vector<PlannedStep>& steps_;
  Diagnostics& diagnostics_;
  std::set<int> dropped_;
};

}  // namespace kiln

#pragma once

#include <string>
#include <vector>

#include "pipeline/parameter_sweep.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln {

/// Reads the parameters of a pipeline's steps, and the lists of values that some are swept over.
class StepParams {
 public:
  /// `asked` are the sweeps from the command line, each named STEP_ID.PARAMETER.
  StepParams(const std::vector<Setting>& asked, const Variables& variables, Diagnostics& diagnostics);

  /// Gives a swept parameter its first value. False, with a message, if any is wrong.
  bool read(StepSpec& step);
  /// The step's `sweep` without its parameters, which leaves the macros that `kiln tune` tries.
  [[nodiscard]] static Node swept_macros(const StepSpec& step, const Node& sweep);

  /// Those of the steps that remain. Reports any that was asked for and fits none of them.
  std::vector<ParameterSweep> sweeps_of(const Pipeline& pipeline, const Location& where);

 private:
  std::optional<Node> swept_values(const StepSpec& step, const Param& param);
  bool read_swept(StepSpec& step, const Param& param, const Node& values);
  bool read_one(StepSpec& step, const Param& param, const Node* node);
  bool check_input_path(StepSpec& step, const Param& param, const std::filesystem::path& path,
                        const Location& where);
  void report_missing(const StepSpec& step, const Param& param, const Node* node);

  const std::vector<Setting>& asked_;
  const Variables& variables_;
  Diagnostics& diagnostics_;
  std::vector<ParameterSweep> sweeps_;
};

}  // namespace kiln

// One or more element-wise steps, as the one kernel that does them all.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kiln/plan.hpp"
#include "plugin/manifest.hpp"

namespace kiln {

class ElementGraph {
 public:
  /// The graph of one step, whose inputs are the graph's own, under the names of their ports.
  /// `warnings` are the operation's own, which `plan` gives again.
  ElementGraph(const Operation& operation, const Step& step, const Plan& plan,
               std::vector<std::string> warnings);

  /// Whether one kernel can do both.
  [[nodiscard]] bool can_absorb(const ElementGraph& producer) const;
  /// Computes these inputs as `producer` does. Its inputs become this graph's, with `prefix` before their
  /// names.
  void absorb(ElementGraph producer, const std::vector<std::string>& ports, const std::string& prefix);

  /// Chooses the kernel's variant. `fused` goes in the step's values, unless it is empty.
  [[nodiscard]] Plan plan(Step& step, const Value::List& fused = {}) const;

 private:
  struct Input {
    std::string port;
    ArraySpec spec;
  };
  struct Operand {
    std::string name;  ///< In the expression.
    DType dtype;
    std::string port;  ///< The graph's input; empty if it comes from a node.
    std::size_t node = 0;
  };
  struct Node {
    ElementWise formula;
    std::vector<Operand> operands;
    DType dtype;
    Location where;  ///< Of an expression that a manifest holds.
  };

  [[nodiscard]] std::size_t number_count() const;
  [[nodiscard]] std::string source(bool with_locations) const;
  [[nodiscard]] std::string call_of(std::size_t node, std::size_t& next_number) const;

  std::vector<Input> inputs_;
  std::vector<Node> nodes_;  // Each after those that it takes; the last gives the output.
  std::string output_port_;
  ArraySpec output_;
  std::filesystem::path header_;
  std::vector<std::string> warnings_;
};

/// The job that the kernel belongs to, for an operation of this plugin.
std::shared_ptr<const Job> make_element_job(const std::string& plugin,
                                            const std::filesystem::path& plugin_folder,
                                            Diagnostics& diagnostics);

}  // namespace kiln

// What the engine and its MPI module know of each other. Both come from one build.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "crew/crew.hpp"

namespace kiln {

/// The processes of an MPI job. Its destructor waits until all of them have come to theirs.
class Ranks : public Crew {
 public:
  /// Ends every rank at once, with a failure.
  [[noreturn]] virtual void abort() = 0;
};

struct MpiModule {
  /// A rank that hears nothing from its neighbour for so long ends the job.
  std::unique_ptr<Ranks> (*join)(std::chrono::seconds longest_silence);
  std::string (*describe)();
};

/// The name under which the module exports its `MpiModule`.
inline constexpr const char* mpi_module_symbol = "kiln_mpi_module";

}  // namespace kiln

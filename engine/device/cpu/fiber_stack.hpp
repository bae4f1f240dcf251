#pragma once

#include <boost/context/stack_context.hpp>

namespace kiln::cpu {

/// Boost.Context's allocator for the stack of one fiber.
class FiberStack {
 public:
  boost::context::stack_context allocate();
  void deallocate(boost::context::stack_context& stack) const noexcept;

 private:
  void* base_ = nullptr;
  bool guarded_ = false;
};

}  // namespace kiln::cpu

#pragma once

#include <memory>

#include "core/thread_pool.hpp"
#include "kiln/resources.hpp"

namespace kiln::cpu {

std::unique_ptr<Fft> make_fft(const FftSpec& spec, ThreadPool& pool);

}  // namespace kiln::cpu

#include "device/cuda/memory_pool.hpp"

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cuda {

MemoryPool::MemoryPool(const Context& context, int ordinal)
    : context_(context),
      ordinal_(ordinal),
      is_supported_(attribute_of(context.device(), CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0) {}

// The driver waits with freeing the memory until its users are done.
MemoryPool::~MemoryPool() {
  if (pool_ != nullptr) context_.driver().cuMemPoolDestroy(pool_);
}

// A pool of its own, since the settings of the GPU's default pool belong to the program.
CUmemoryPool MemoryPool::handle() {
  std::call_once(created_, [&] {
    const Driver& driver = context_.enter();
    std::size_t total = 0;
    check(driver.cuDeviceTotalMem(&total, context_.device()), "cannot query the GPU's memory");
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = ordinal_;
    check(driver.cuMemPoolCreate(&pool_, &properties), "cannot create a memory pool");
    // Mapping memory anew takes longer than most kernels; but other libraries need the GPU's memory too.
    cuuint64_t most_kept = total / 8;
    check(driver.cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &most_kept),
          "cannot create a memory pool");
  });
  return pool_;
}

Buffer MemoryPool::allocate(CUstream stream, std::size_t bytes) {
  if (bytes == 0) return {};
  CUdeviceptr address = 0;
  const CUresult result = context_.enter().cuMemAllocFromPoolAsync(&address, bytes, handle(), stream);
  if (result != CUDA_SUCCESS)
    check(result, fmt::format("cannot allocate {} on the GPU", format_bytes(bytes)));
  const auto free = [stream](void* memory) { Driver::get().cuMemFreeAsync(device_address(memory), stream); };
  return {{reinterpret_cast<void*>(address), free}, bytes};
}

void MemoryPool::release() {
  if (is_supported_)
    check(context_.enter_idle().cuMemPoolTrimTo(handle(), 0), "cannot free the GPU's memory");
}

}  // namespace kiln::cuda

// Stands in for the CUDA back end in a build without the toolkit.
#include "device/cuda/cuda_device.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

[[noreturn]] void fail_without_cuda() { fail("Kiln was built without the CUDA toolkit"); }

}  // namespace

std::unique_ptr<Device> open_cuda_device(int /*ordinal*/) { fail_without_cuda(); }
int count_cuda_devices() { fail_without_cuda(); }
std::string cuda_device_uuid(int /*ordinal*/) { fail_without_cuda(); }

std::vector<std::string> describe_cuda() { return {"CUDA: Kiln was built without the CUDA toolkit"}; }

}  // namespace kiln

// Stands in for the CUDA back end in a build without the toolkit.
#include "device/cuda/cuda_device.hpp"
#include "kiln/error.hpp"

namespace kiln {

std::unique_ptr<Device> open_cuda_device(int /*ordinal*/) { fail("Kiln was built without the CUDA toolkit"); }

std::vector<std::string> describe_cuda() { return {"CUDA: Kiln was built without the CUDA toolkit"}; }

}  // namespace kiln

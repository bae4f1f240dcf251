# All that builds and runs Kiln, for a machine with no root or no CUDA toolkit. See docs/installing.md.
name: kiln
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The compiler also serves the CPU back end at run time.
  - cxx-compiler
  - c-compiler
  - cmake >=3.25
  - ninja
  - cli11
  - eigen
  - fmt
  - hdf5
  - libboost-devel
  - libdeflate
  - libpng
  - libtiff
  - nlohmann_json
  - openssl
  - yaml-cpp
  - zlib
  - gtest
  - gmock
  # 12 serves every driver from 525 on. Kiln needs no nvcc.
  - cuda-version =12
  - cuda-cccl
  - cuda-crt-dev_linux-64
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - libcufft-dev
  - libcurand-dev
  - python >=3.11
  - pip
  - numpy

name: image
version: 0.1.0
summary: General operations on 2-D and 3-D images.
library: libkiln_image.so
ops: {}
jobs: {}

name: tract
version: 0.1.0
summary: Diffusion MRI, from a scan to maps and streamlines.
library: libkiln_tract.so
ops: {}

summary: Measures the roughness and the noise of each column along the angles.
source: kernels/stripes/survey.cu
entry: stripes_survey
args: [batch, sinograms, surveys]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(columns, BLOCK)", stretches, rows]

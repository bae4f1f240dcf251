# A range, a histogram, the counts of a mask, labels with merges, and regions.
steps:
  - {id: image, op: io.read, path: image.npy}
  - {op: image.otsu, nbins: 16}
  - {id: label, op: image.label}
  - {op: image.regions, inputs: {labels: label, image: image}, path: regions.tsv}
  - {op: io.write, inputs: {array: label}, path: labels.npy}

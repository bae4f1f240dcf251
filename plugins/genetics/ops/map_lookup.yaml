summary: Find each site's place on a genetic map.
description: >
  The cM column is interpolated linearly, and is flat beyond the map's ends. A map that covers none of a chromosome's
  sites is refused. The step reports the extent of each of the map's `chromosomes`.
inputs:
  sites: {dtype: int64, rank: 2, summary: A table of sites.}
outputs:
  centimorgans: {dtype: float64, summary: One for each row of the table; NaN for a row that is not in use.}
params:
  genetic_map: {type: input_path, summary: "A map in the format of HapMap, PLINK, IMPUTE or SHAPEIT."}

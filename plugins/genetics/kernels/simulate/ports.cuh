// Haplotypes on their way into and out of a simulation.
#pragma once

#include "loci.cuh"

namespace genetics::simulate {

/// The founders' loci have the same classes and effects in every replicate.
__device__ __forceinline__ void found(const Replicate& replicate, const Crew& crew) {
  const Ports& ports = replicate.ports;
  const Population founders = replicate.offspring();
  const int columns = founders.columns;
  crew.for_each(3 * replicate.timeline.most_cohorts,
                [&](int64_t i) { replicate.best_fitness(0)[i] = LLONG_MIN; });

  crew.for_each(columns, [&](int64_t column) {
    const FounderSite site = ports.founder_sites[column];
    kiln::Random random(replicate.timeline.seed, static_cast<uint32_t>(Purpose::founder_site), column);
    Locus locus = draw_locus(replicate.selection, ports.founder_classes, ports.founder_class_count, random,
                             site.coordinate, site.effect);
    locus.founder = site.column;
    enter_locus(replicate, founders, static_cast<int>(column), locus);
  });

  crew.for_each_strip(2 * replicate.stage().individuals, 1, founders.words(), [&](int row, int, int word) {
    const uint32_t* from = ports.founder_bits + static_cast<int64_t>(row) * ports.founder_words;
    const int wanted = min(sites_per_word, columns - word * sites_per_word);
    uint32_t bits = 0;
    for (int taken = 0; taken < wanted;) {
      const FounderSite site = ports.founder_sites[word * sites_per_word + taken];
      const int skipped = site.column % sites_per_word;
      const int run = min(site.run, sites_per_word - skipped);
      bits |= (from[site.column / sites_per_word] >> skipped & ~0u >> (sites_per_word - run)) << taken;
      taken += run;
    }
    founders.words_of(row)[word] = bits;
  });
}

/// Columns that the port has no room for are left out, which the host refuses.
__device__ __forceinline__ void take_sample(const Replicate& replicate, const Crew& crew) {
  if (replicate.slot != 0) return;
  const Ports& ports = replicate.ports;
  const Genome& genome = replicate.genome;
  const Population population = replicate.parents();
  const int rows = ports.sample_bits != nullptr ? 2 * ports.sample_size : 0;
  crew.for_each_strip(rows, 1, ports.sample_words, [&](int row, int, int word) {
    const uint32_t* from = population.words_of(2 * ports.sampled[row / 2] + row % 2);
    ports.sample_bits[static_cast<int64_t>(row) * ports.sample_words + word] =
        word < population.words() ? from[word] : 0;
  });
  if (ports.sample_table == nullptr) return;
  crew.for_each(ports.sample_words * sites_per_word, [&](int64_t column) {
    Site site;
    if (column < population.columns) {
      const Locus& locus = population.loci[column];
      if (locus.founder >= 0) site = ports.founder_table[locus.founder];
      site.chromosome =
          partition_point(1, genome.chromosome_count,
                          [&](int i) { return genome.chromosomes[i].coordinate <= locus.coordinate; }) -
          1;
      const Chromosome& chromosome = genome.chromosomes[site.chromosome];
      site.position = chromosome.position + locus.coordinate - chromosome.coordinate;
    }
    ports.sample_table[column] = site;
  });
}

}  // namespace genetics::simulate

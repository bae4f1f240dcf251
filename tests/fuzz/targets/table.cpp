// Text tables. The first line of an input names the reader that gets the rest.
#include "formats/array_files.hpp"
#include "formats/number_table.hpp"
#include "formats/text_table.hpp"
#include "fuzz/planning.hpp"
#include "kiln/parts.hpp"

namespace kiln::fuzz {
namespace {

const std::string tracking =
    "{id: scan, op: tract.phantom, shape: [8, 8, 8], directions: 8},"
    "{op: tract.bootstrap, inputs: {stop_map: scan.mask}, stop_threshold: 0.5, sh_order: 2, ";

/// Steps that read the table.
const std::map<std::string_view, std::string> table_readers = {
    {"angles", "{op: tomo.read_sinogram, path: sinogram.npy, angles: table.txt}"},
    {"bvals", "{op: tract.read, path: scan.nii, bvals: table.txt, bvecs: scan.bvec}"},
    {"bvecs", "{op: tract.read, path: scan.nii, bvals: scan.bval, bvecs: table.txt}"},
    {"gradients", "{op: tract.read, path: scan.nii, gradients: table.txt}"},
    {"seeds", tracking + "seed_table: table.txt}"},
    {"sphere", tracking + "seed_table: seed.txt, sphere: table.txt}"},
    {"sphere.json", tracking + "seed_table: seed.txt, sphere: table.json}"},
    {"sources", "{op: eikonal.model, shape: [9, 9]}, {op: eikonal.travel_time, source_table: table.txt}"},
    {"map", "{op: genetics.simulate, individuals: 4, generations: 2, genetic_map: table.txt}"},
    {"markers", "{op: genetics.random_founders, individuals: 4, site_table: table.txt}"},
    {"effects",
     "{id: f, op: genetics.random_founders, individuals: 4, sites_per_chromosome: 2},"
     "{op: genetics.simulate, inputs: {haplotypes: f.haplotypes, sites: f.sites}, generations: 2,"
     " recombination_rate: 0, effects: "
     "table.txt}"},
    {"populations", "{op: genetics.read_vcf, path: two.vcf, populations: table.txt}"},
    {"genotypes", "{op: genetics.ridge, markers: table.txt, phenotypes: y.csv, trait: y, path: g.tsv}"},
    {"phenotypes", "{op: genetics.ridge, markers: m.csv, phenotypes: table.txt, trait: y, path: g.tsv}"},
    {"spectrum", "{op: genetics.fit_sfs, spectrum_table: table.txt}"},
};

void write_zeros(const std::string& name, const Shape& shape) {
  const ArraySpec spec = ArraySpec::of(DType::float32, shape);
  std::vector<float> zeros(spec.elements());
  const auto writer = formats::plan_array_output(folder() / name, spec).create(folder() / name);
  writer->write(whole_view(zeros.data(), spec.dtype, shape));
  writer->close();
}

void write_companions() {
  write_zeros("sinogram.npy", {4, 8});
  write_zeros("scan.nii", {2, 2, 2, 4});
  write_input("scan.bval", "0 1000 1000 1000\n");
  write_input("scan.bvec", "0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  write_input("m.csv", "id,m\na,0\nb,1\nc,2\nd,1\n");
  write_input("y.csv", "id,y\na,1\nb,2\nc,4\nd,3\n");
  write_input("seed.txt", "0 0 0\n");
  write_input("two.vcf",
              "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"
              "1\t5\t.\tA\tC\t.\t.\t.\tGT\t0|1\t1|1\n");
}

void read_every_cell(const formats::TextTable& table) {
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const formats::TextRow row = table.row(i);
    require(row.cells.size() == table.columns().size(), "a row has a cell for each column");
    is_accepted([&] { static_cast<void>(table.optional_number(row, i % row.cells.size())); });
  }
}

KILN_FUZZ_TARGET(table) {
  if (!std::filesystem::exists(folder() / "two.vcf")) write_companions();
  const std::string_view reader = take_until(input, "\n");
  const std::filesystem::path path =
      write_input(reader.ends_with(".json") ? "table.json" : "table.txt", input);
  if (const auto steps = table_readers.find(reader); steps != table_readers.end()) {
    plan_steps(steps->second);
  } else if (reader == "numbers") {
    const formats::NumberTable table = formats::read_number_table(path);
    require(std::ssize(table.values) == table.rows * table.columns, "a table of numbers is full");
  } else {
    read_every_cell(formats::TextTable(path, {"id", "y"}));
  }
}

}  // namespace
}  // namespace kiln::fuzz

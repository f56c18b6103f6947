#include "io/stack_options.hpp"

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {

void StackOptions::add_to(CommandLine& command_line, const std::string& positional_help) {
  command_line.option("shape", "MxNxK", arguments, positional_help);
  command_line.option("--stack", "FILE", stack_files, "Recorded stacks: lines of 'm n k a b c', plain or gzip");
  command_line.repeatable("--shapes", "FILE", shape_files,
                          "A file that lists shapes, upstream's tune_multiply_*.csv, or DBCSR's parameters_*.json");
  command_line.repeatable("--blocks", "SIZE,...", blocks,
                          "The block sizes of a matrix, which give all shapes made of them");
  command_line.repeatable("--triplets", "SPEC", triplets,
                          "Groups of sizes in quotes, each giving all shapes made of them; or set0 to set10");
  command_line.repeatable("-k,--set", "0..10", sets, "One of upstream's numbered sets of triplets");
  command_line.choice("--type", type, {"s", "d", "c", "z"}, "The element type (default d)");
  command_line.option("--size,--stack-size", size, "Entries per stack (default 30000, fewer for large blocks)");
}

std::vector<Shape> StackOptions::listed_shapes() const {
  for (const std::string& word : arguments) {
    if (!triplets.empty() && word.find_first_not_of("0123456789, ") == std::string::npos)
      refuse("'{}' stands alone; put the triplets in quotes: --triplets \"5 13, 23\"", word);
    if (!blocks.empty() && parse_int(word))
      refuse("'{}' stands alone; join the sizes with commas: --blocks 5,13,23", word);
  }
  std::vector<Shape> all;
  const auto add = [&](const std::vector<Shape>& shapes) { all.insert(all.end(), shapes.begin(), shapes.end()); };
  for (const std::string& specification : triplets) add(expand_triplets(specification));
  for (const std::string& sizes : blocks) add(shapes_of_blocks(sizes));
  for (const std::string& number : sets) add(expand_triplets("set" + number));
  for (const std::string& path : shape_files) add(read_shapes(path));
  return all;
}

}  // namespace xs::apps

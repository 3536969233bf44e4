// Prints the class of each line of numbers, from a model saved by Python or C++:
// serve MODEL_FILE < rows.txt
#include <ldfcore/ldfcore.h>

#include <exception>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: serve MODEL_FILE < rows.txt");
  const ldfcore::ModelFile file = ldfcore::load(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream numbers(line);
    const std::vector<double> row(std::istream_iterator<double>(numbers), {});
    if (!numbers.eof()) throw std::invalid_argument("not a line of numbers: " + line);
    const ldfcore::MatrixView x(row.data(), 1, static_cast<ldfcore::Index>(row.size()));
    std::cout << file.class_name(file.predict(x)[0]) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

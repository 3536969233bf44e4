// One file format for every model, shared with Python. It holds numbers and text, never code.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ldfcore/lda.h"
#include "ldfcore/linear_model.h"
#include "ldfcore/nystroem.h"
#include "ldfcore/polynomial_map.h"
#include "ldfcore/svm.h"

namespace ldfcore {

using AnyModel = std::variant<SvmModel, LinearModel, LdaModel, NystroemModel, PolynomialMap>;

struct ModelFile {
  /// Of any classifier.
  std::vector<int> predict(const MatrixView& x, const RunOptions& options = {}) const;
  /// The name of a label that the model predicts, or else its digits.
  std::string class_name(int label) const;

  AnyModel model;
  /// One for each of the model's classes, or none.
  std::vector<std::string> class_names = {};
  /// One for each feature, or none.
  std::vector<std::string> feature_names = {};
  /// Any bytes. Python keeps an estimator's parameters and summary under keys that begin "python".
  std::map<std::string, std::string> metadata = {};
};

/// The bytes are not a model file, or are cut short, corrupt, or of a newer format.
class ModelFileError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Throws std::invalid_argument for a custom kernel, which is code.
std::string to_bytes(const ModelFile& file);
ModelFile from_bytes(std::string_view bytes);

void save(const ModelFile& file, std::ostream& stream);
/// Reads one model and nothing past it.
ModelFile load(std::istream& stream);

/// Replaces the file in one step, or leaves it as it was. Both throw
/// std::filesystem::filesystem_error if the system refuses.
void save(const ModelFile& file, const std::filesystem::path& path);
ModelFile load(const std::filesystem::path& path);

}  // namespace ldfcore

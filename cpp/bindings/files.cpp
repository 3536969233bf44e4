// Model files and shard messages: everything that crosses as bytes.
#include <pybind11/stl/filesystem.h>

#include "convert.h"

namespace ldfcore::python {
namespace {

using Texts = std::vector<std::string>;

/// A file crosses as (model, class names, feature names, metadata).
ModelFile to_file(const py::tuple& parts) {
  const auto model = [](const py::object& held) -> AnyModel {
    if (py::isinstance<SvmModel>(held)) return held.cast<SvmModel>();
    if (py::isinstance<LinearModel>(held)) return held.cast<LinearModel>();
    if (py::isinstance<LdaModel>(held)) return held.cast<LdaModel>();
    if (py::isinstance<NystroemModel>(held)) return held.cast<NystroemModel>();
    return held.cast<PolynomialMap>();
  };
  return {model(parts[0]), parts[1].cast<Texts>(), parts[2].cast<Texts>(),
          parts[3].cast<std::map<std::string, std::string>>()};
}

py::tuple from_file(const ModelFile& file) {
  py::dict metadata;
  for (const auto& [key, value] : file.metadata) metadata[py::str(key)] = py::bytes(value);
  return py::make_tuple(file.model, file.class_names, file.feature_names, metadata);
}

void translate_system_errors(
    std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (error) std::rethrow_exception(error);
  } catch (const std::filesystem::filesystem_error& failure) {
    const py::str name(py::cast(failure.path1()));
    PyErr_SetObject(PyExc_OSError, py::make_tuple(failure.code().default_error_condition().value(),
                                                  failure.code().message(), name)
                                       .ptr());
  }
}

}  // namespace

void bind_files(py::module_& module) {
  py::register_exception<ModelFileError>(module, "ModelFileError", PyExc_ValueError)
      .attr("__doc__") =
      "The data is not a model file, or is truncated, corrupt or of a newer format.";
  py::register_local_exception_translator(translate_system_errors);
  module.def("to_bytes",
             [](const py::tuple& parts) { return py::bytes(to_bytes(to_file(parts))); });
  module.def("from_bytes", [](std::string_view bytes) { return from_file(from_bytes(bytes)); });
  module.def("save", [](const py::tuple& parts, const std::filesystem::path& path) {
    save(to_file(parts), path);
  });
  module.def("load", [](const std::filesystem::path& path) { return from_file(load(path)); });

  module.def("answer_shard", [](const std::string& question, const py::handle& x,
                                const py::handle& y, const py::kwargs& settings) {
    const Data data(x);
    const std::vector<int> labels = to_vector<int>(y);
    FitOptions options;
    read_options(settings, options);
    return py::bytes(
        without_gil([&] { return answer_shard(question, data.view(), labels, options); }));
  });
  module.def("merge_answers", [](const std::string& a, const std::string& b) {
    return py::bytes(without_gil([&] { return merge_answers(a, b); }));
  });
}

}  // namespace ldfcore::python

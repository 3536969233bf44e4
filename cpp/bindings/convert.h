// Between Python objects and the library's types, without copying the data.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <utility>
#include <vector>

#include "ldfcore/ldfcore.h"

namespace ldfcore::python {

namespace py = pybind11;

/// A view of an array or a SciPy sparse matrix, and the objects that keep it valid.
class Data {
 public:
  explicit Data(const py::handle& x);
  const MatrixView& view() const { return view_; }

 private:
  MatrixView view_;
  py::object values_, columns_, offsets_;
};

template <class T>
std::vector<T> to_vector(const py::handle& values) {
  if (values.is_none()) return {};
  const auto array = py::array_t<T, py::array::c_style | py::array::forcecast>(
      py::reinterpret_borrow<py::object>(values));
  return {array.data(), array.data() + array.size()};
}

/// A copy of a 2-D array; None gives an empty matrix.
Matrix to_dense(const py::handle& values);

/// Hands the values over to NumPy.
template <class T>
py::array to_array(std::vector<T> values, std::vector<Index> shape = {}) {
  if (shape.empty()) shape = {Index(values.size())};
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* p) { delete static_cast<std::vector<T>*>(p); });
  return py::array_t<T>(std::move(shape), owned->data(), owner);
}

inline py::array to_array(Matrix matrix) {
  return to_array(std::move(matrix.values), {matrix.rows, matrix.cols});
}

/// A read-only array on memory that `owner` keeps alive.
template <class T>
py::array borrow(const std::vector<T>& values, const py::handle& owner,
                 std::vector<Index> shape = {}) {
  if (shape.empty()) shape = {Index(values.size())};
  py::array array = py::array_t<T>(std::move(shape), values.data(), owner);
  array.attr("setflags")(false);
  return array;
}

inline py::array borrow(const Matrix& matrix, const py::handle& owner) {
  return borrow(matrix.values, owner, {matrix.rows, matrix.cols});
}

/// An array, or a SciPy CSR matrix.
py::object borrow(const Samples& samples, const py::handle& owner);

/// Reads settings[name] into `field`, unless it is absent.
template <class T>
void read(const py::dict& settings, const char* name, T& field) {
  if (settings.contains(name)) field = settings[name].cast<T>();
}

inline void read(const py::dict& settings, const char* name, Matrix& field) {
  if (settings.contains(name)) field = to_dense(settings[name]);
}

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
void read(const py::dict& settings, const char* name, std::vector<Number>& field) {
  if (settings.contains(name)) field = to_vector<Number>(settings[name]);
}

/// Options whose progress callback lets Ctrl-C through.
RunOptions interruptible(std::optional<int> threads);

// Each reads the settings of its own level and those of the levels it derives from.
void read_options(const py::dict& settings, FitOptions& options);
void read_options(const py::dict& settings, IterativeOptions& options);
ClassWeight read_class_weight(const py::dict& settings);

py::dict to_dict(const Summary& summary);
void describe_gap(GapSummary& summary, py::dict& out);

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

/// Wraps model.method(x, options) as method(X, threads=None).
template <class Model, class Result, class Class>
void def_scoring(Class& type, const char* name,
                 Result (Model::*method)(const MatrixView&, const RunOptions&) const) {
  type.def(
      name,
      [method](const typename Class::type& model, const py::handle& x, std::optional<int> threads) {
        const Data data(x);
        const RunOptions options = interruptible(threads);
        return to_array(without_gil([&] { return (model.*method)(data.view(), options); }));
      },
      py::arg("X"), py::arg("threads") = py::none());
}

/// Exposes a field of model.parameters() as a read-only array.
template <class Class, class Parameters, class Field>
void def_array(Class& type, const char* name, Field Parameters::* field) {
  type.def_property_readonly(name, [field](const py::object& self) {
    return borrow(self.cast<const typename Class::type&>().parameters().*field, self);
  });
}

/// Pickles are model files.
template <class Model>
void def_pickle(py::class_<Model>& type) {
  type.def(
      py::pickle([](const Model& model) { return py::bytes(to_bytes({model})); },
                 [](const py::bytes& bytes) { return std::get<Model>(from_bytes(bytes).model); }));
  // Below protocol 2, Python's default would skip the constructor.
  type.def("__reduce__", [](const py::object& self) {
    return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                          py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
  });
}

template <class Model>
void def_classifier(py::class_<Model>& type) {
  def_scoring(type, "predict", &Model::predict);
  def_scoring(type, "decision_function", &Model::decision_function);
  type.def_property_readonly("classes", [](const Model& self) { return to_array(self.classes()); });
  def_pickle(type);
}

template <class Options, class Read>
Options options_from(const py::dict& settings, Read read_own_options) {
  Options options;
  read_options(settings, options);
  read_own_options(settings, options);
  return options;
}

template <class Result, class Options, class Read>
Result call_on_rows(Result (*call)(const MatrixView&, const std::vector<int>&, const Options&),
                    const py::handle& x, const py::handle& y, const py::dict& settings,
                    Read read_own_options) {
  const Data data(x);
  const std::vector<int> labels = to_vector<int>(y);
  const auto options = options_from<Options>(settings, read_own_options);
  return without_gil([&] { return call(data.view(), labels, options); });
}

template <class Result, class Describe>
py::tuple to_tuple(Result result, Describe describe) {
  py::dict summary = to_dict(result.summary);
  describe(result.summary, summary);
  return py::make_tuple(std::move(result.model), summary);
}

/// Wraps fit(x, labels, options) as name(X, labels, **settings) -> (model, summary).
template <class Result, class Options, class Read, class Describe>
void def_fit(py::module_& module, const char* name,
             Result (*fit)(const MatrixView&, const std::vector<int>&, const Options&),
             Read read_own_options, Describe describe) {
  module.def(name, [=](const py::handle& x, const py::handle& y, const py::kwargs& settings) {
    return to_tuple(call_on_rows(fit, x, y, settings, read_own_options), describe);
  });
}

/// Wraps fit(ask, options) as name(ask, **settings) -> (model, summary).
template <class Result, class Options, class Read, class Describe>
void def_fit_on_shards(py::module_& module, const char* name,
                       Result (*fit)(const AskShards&, const Options&), Read read_own_options,
                       Describe describe) {
  module.def(name, [=](const py::function& ask, const py::kwargs& settings) {
    const auto options = options_from<Options>(settings, read_own_options);
    const AskShards with_gil = [&](const std::string& question) {
      const py::gil_scoped_acquire acquire;
      return ask(py::bytes(question)).cast<std::string>();
    };
    return to_tuple(without_gil([&] { return fit(with_gil, options); }), describe);
  });
}

void bind_svm(py::module_& module);
void bind_linear(py::module_& module);
void bind_discriminant(py::module_& module);
void bind_files(py::module_& module);

}  // namespace ldfcore::python

#include "convert.h"

namespace ldfcore::python {
namespace {

template <class T>
using Contiguous = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Whether the array's elements can be reached through a T* and whole strides.
template <class T>
bool is_readable_as(const py::handle& object) {
  if (!py::array_t<T>::check_(object)) return false;
  const auto array = py::reinterpret_borrow<py::array>(object);
  auto bits = reinterpret_cast<std::uintptr_t>(array.data());
  for (Index axis = 0; axis < array.ndim(); ++axis) bits |= std::uintptr_t(array.strides(axis));
  return bits % sizeof(T) == 0;
}

template <class T>
MatrixView view_dense(const py::object& object) {
  const auto array = py::reinterpret_borrow<py::array>(object);
  if (array.ndim() != 2) {
    throw py::value_error("X must have 2 dimensions, not " + std::to_string(array.ndim()));
  }
  constexpr Index kSize = sizeof(T);
  return {static_cast<const T*>(array.data()), array.shape(0), array.shape(1),
          array.strides(0) / kSize, array.strides(1) / kSize};
}

template <class Value, class Int>
MatrixView view_csr(py::object& values, py::object& columns, py::object& offsets,
                    std::pair<Index, Index> shape) {
  const Contiguous<Value> v(values);
  const Contiguous<Int> c(columns), o(offsets);
  values = v, columns = c, offsets = o;
  if (o.size() != shape.first + 1 || c.size() != v.size()) {
    throw py::value_error(
        "X has broken CSR offsets or indices: their lengths do not fit its shape");
  }
  return MatrixView::csr(v.data(), c.data(), o.data(), shape.first, shape.second, v.size());
}

bool check_signals(const Progress& /*progress*/) {
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  return true;
}

}  // namespace

Data::Data(const py::handle& x) : values_(py::reinterpret_borrow<py::object>(x)) {
  if (!py::isinstance<py::array>(x) && py::hasattr(x, "tocsr")) {
    const py::object csr = x.attr("tocsr")();
    values_ = csr.attr("data"), columns_ = csr.attr("indices"), offsets_ = csr.attr("indptr");
    const bool narrow =
        is_readable_as<std::int32_t>(columns_) && is_readable_as<std::int32_t>(offsets_);
    const auto view =
        is_readable_as<float>(values_)
            ? (narrow ? view_csr<float, std::int32_t> : view_csr<float, std::int64_t>)
            : (narrow ? view_csr<double, std::int32_t> : view_csr<double, std::int64_t>);
    view_ = view(values_, columns_, offsets_, csr.attr("shape").cast<std::pair<Index, Index>>());
  } else if (is_readable_as<float>(x)) {
    view_ = view_dense<float>(values_);
  } else {
    if (!is_readable_as<double>(x))
      values_ = py::module_::import("numpy").attr("array")(x, "float64");
    view_ = view_dense<double>(values_);
  }
}

Matrix to_dense(const py::handle& values) {
  if (values.is_none()) return {};
  const Contiguous<double> array(py::reinterpret_borrow<py::object>(values));
  if (array.ndim() != 2) throw py::value_error("a matrix must have 2 dimensions");
  Matrix out(array.shape(0), array.shape(1));
  std::copy_n(array.data(), array.size(), out.values.begin());
  return out;
}

py::object borrow(const Samples& samples, const py::handle& owner) {
  std::vector<Index> shape = {samples.rows, samples.cols};
  if (samples.is_sparse()) shape.clear();
  py::object values =
      std::visit([&](const auto& v) { return borrow(v, owner, shape); }, samples.values);
  if (!samples.is_sparse()) return values;
  return py::module_::import("scipy.sparse")
      .attr("csr_matrix")(
          py::make_tuple(values, borrow(samples.columns, owner), borrow(samples.offsets, owner)),
          py::make_tuple(samples.rows, samples.cols));
}

RunOptions interruptible(std::optional<int> threads) { return {threads, check_signals}; }

void read_options(const py::dict& settings, FitOptions& options) {
  options.progress = check_signals;
  read(settings, "threads", options.threads);
  read(settings, "sample_weight", options.sample_weight);
  if (!settings.contains("progress") || settings["progress"].is_none()) return;
  options.progress = [report = py::handle(settings["progress"])](const Progress& progress) {
    const py::gil_scoped_acquire acquire;
    report(progress.fraction);
    return check_signals(progress);
  };
}

void read_options(const py::dict& settings, IterativeOptions& options) {
  read_options(settings, static_cast<FitOptions&>(options));
  read(settings, "max_iterations", options.max_iterations);
  read(settings, "time_limit", options.time_limit);
}

ClassWeight read_class_weight(const py::dict& settings) {
  ClassWeight weight;
  read(settings, "balanced", weight.balanced);
  read(settings, "class_factors", weight.factors);
  return weight;
}

void describe_gap(GapSummary& summary, py::dict& out) {
  out["objective"] = summary.objective;
  out["gap"] = summary.gap;
  out["margins"] = to_array(summary.margins);
}

py::dict to_dict(const Summary& summary) {
  py::dict out;
  out["status"] = to_string(summary.status);
  out["iterations"] = summary.iterations;
  out["seconds"] = summary.seconds;
  return out;
}

}  // namespace ldfcore::python

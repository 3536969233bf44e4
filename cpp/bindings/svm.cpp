#include "convert.h"

namespace ldfcore::python {
namespace {

void read_svm_options(const py::dict& settings, SvmOptions& options) {
  read(settings, "c", options.c);
  read(settings, "tolerance", options.tolerance);
  read(settings, "cache_megabytes", options.cache_megabytes);
  read(settings, "shrinking", options.shrinking);
  read(settings, "kernel", options.kernel);
  read(settings, "probability", options.probability);
  read(settings, "seed", options.seed);
  read(settings, "start", options.start);
  options.class_weight = read_class_weight(settings);
}

void describe_svm(const SvmSummary& summary, py::dict& out) {
  out["objective"] = summary.objective;
  out["gap"] = summary.gap;
  out["kkt_violation"] = summary.kkt_violation;
  out["cache_hit_rate"] = summary.cache_hit_rate;
  out["pair_iterations"] = to_array(summary.pair_iterations);
  out["class_weight"] = to_array(summary.class_weight);
}

void read_tuning_options(const py::dict& settings, TuningOptions& options) {
  read_svm_options(settings, options);
  read(settings, "cs", options.cs);
  read(settings, "kernels", options.kernels);
  for (const py::handle fold : settings["folds"]) {
    const auto parts = py::reinterpret_borrow<py::tuple>(fold);
    options.folds.push_back({to_vector<Index>(parts[0]), to_vector<Index>(parts[1])});
  }
  if (settings["score"].is_none()) return;
  options.score = [score = py::handle(settings["score"])](const SvmModel& model, Index fold) {
    const py::gil_scoped_acquire acquire;
    return score(SvmModel(model), fold).cast<double>();
  };
}

py::tuple search(const py::handle& x, const py::handle& y, const py::kwargs& settings) {
  const Tuning tuning = call_on_rows(&search_svm, x, y, settings, read_tuning_options);
  py::list candidates;
  for (const Candidate& c : tuning.candidates) {
    candidates.append(py::make_tuple(c.kernel, c.c, c.scores, c.fit_seconds, c.score_seconds));
  }
  return py::make_tuple(candidates, to_dict(tuning));
}

void read_nystroem_options(const py::dict& settings, NystroemOptions& options) {
  read(settings, "c", options.c);
  read(settings, "kernel", options.kernel);
  read(settings, "components", options.components);
  read(settings, "seed", options.seed);
  read(settings, "tolerance", options.tolerance);
  read(settings, "cache_megabytes", options.cache_megabytes);
  options.class_weight = read_class_weight(settings);
}

void bind_nystroem(py::module_& module) {
  py::class_<NystroemModel> model(module, "NystroemModel");
  def_classifier(model);
  def_array(model, "landmarks", &NystroemParameters::landmarks);
  model.def_property_readonly("kernel",
                              [](const NystroemModel& self) { return self.parameters().kernel; });
  model.def_property_readonly(
      "features", [](const NystroemModel& self) { return self.parameters().landmarks.cols; });
  model.def_property_readonly(
      "linear", [](const NystroemModel& self) { return LinearModel(self.parameters().linear); });
  def_fit(module, "fit_nystroem", &fit_nystroem, read_nystroem_options, describe_gap);
  def_fit_on_shards(module, "fit_nystroem_on_shards", &fit_nystroem_on_shards,
                    read_nystroem_options, describe_gap);
}

void bind_kernel(py::module_& module) {
  py::enum_<KernelType>(module, "KernelType")
      .value("linear", KernelType::linear)
      .value("poly", KernelType::polynomial)
      .value("rbf", KernelType::gaussian)
      .value("sigmoid", KernelType::sigmoid)
      .value("precomputed", KernelType::precomputed);
  py::class_<Kernel>(module, "Kernel")
      .def(py::init([](KernelType type, std::optional<double> gamma, double coef0, int degree) {
        return Kernel{type, gamma, coef0, degree, {}};
      }))
      .def_readonly("type", &Kernel::type)
      .def_readonly("gamma", &Kernel::gamma)
      .def_readonly("coef0", &Kernel::coef0)
      .def_readonly("degree", &Kernel::degree);
}

}  // namespace

void bind_svm(py::module_& module) {
  bind_kernel(module);
  py::class_<SvmModel> model(module, "SvmModel");
  def_classifier(model);
  def_scoring(model, "predict_by_votes", &SvmModel::predict_by_votes);
  def_scoring(model, "predict_proba", &SvmModel::predict_proba);
  def_scoring(model, "predict_log_proba", &SvmModel::predict_log_proba);
  def_scoring(model, "pairwise_values", &SvmModel::pairwise_values);
  model.def("hyperplanes", [](const SvmModel& self) {
    Hyperplanes planes = self.hyperplanes();
    return py::make_tuple(to_array(std::move(planes.normals)), to_array(planes.intercepts));
  });
  model.def_property_readonly("kernel",
                              [](const SvmModel& self) { return self.parameters().kernel; });
  model.def_property_readonly("features",
                              [](const SvmModel& self) { return self.parameters().features; });
  def_array(model, "sigmoids", &SvmParameters::sigmoids);
  def_array(model, "support", &SvmParameters::support);
  def_array(model, "support_counts", &SvmParameters::support_counts);
  def_array(model, "support_vectors", &SvmParameters::support_vectors);
  def_array(model, "coefficients", &SvmParameters::coefficients);
  def_array(model, "intercepts", &SvmParameters::intercepts);
  def_array(model, "margins", &SvmParameters::margins);
  def_fit(module, "fit_svm", &fit_svm, read_svm_options, describe_svm);
  module.def("search_svm", search);
  bind_nystroem(module);
}

}  // namespace ldfcore::python

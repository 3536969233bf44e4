#include "convert.h"

namespace ldfcore::python {
namespace {

void read_svm_options(const py::dict& settings, SvmOptions& options) {
  read(settings, "c", options.c);
  read(settings, "tolerance", options.tolerance);
  read(settings, "cache_megabytes", options.cache_megabytes);
  read(settings, "shrinking", options.shrinking);
  read(settings, "kernel", options.kernel);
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
  def_scoring(model, "predict", &SvmModel::predict);
  def_scoring(model, "predict_by_votes", &SvmModel::predict_by_votes);
  def_scoring(model, "decision_function", &SvmModel::decision_function);
  def_scoring(model, "pairwise_values", &SvmModel::pairwise_values);
  model.def("hyperplanes", [](const SvmModel& self) { return to_array(self.hyperplanes()); });
  model.def_property_readonly("kernel",
                              [](const SvmModel& self) { return self.parameters().kernel; });
  def_array(model, "classes", &SvmParameters::classes);
  def_array(model, "support", &SvmParameters::support);
  def_array(model, "support_counts", &SvmParameters::support_counts);
  def_array(model, "support_vectors", &SvmParameters::support_vectors);
  def_array(model, "coefficients", &SvmParameters::coefficients);
  def_array(model, "intercepts", &SvmParameters::intercepts);
  def_array(model, "margins", &SvmParameters::margins);
  def_fit(module, "fit_svm", &fit_svm, read_svm_options, describe_svm);
}

}  // namespace ldfcore::python

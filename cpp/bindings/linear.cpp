// The linear model, and the methods that iterate towards one.
#include "convert.h"

namespace ldfcore::python {
namespace {

void describe_verdict(Verdict& verdict, py::dict& out) {
  out["separable"] = verdict.separable;
  out["class_separable"] = verdict.by_hyperplane;
  out["certificate"] = verdict.certificates.rows > 0
                           ? py::object(to_array(std::move(verdict.certificates)))
                           : py::none();
}

void read_perceptron_options(const py::dict& settings, PerceptronOptions& options) {
  options.rule = settings["batch"].cast<bool>() ? PerceptronRule::batch : PerceptronRule::single;
  options.multiclass =
      settings["machine"].cast<bool>() ? Multiclass::machine : Multiclass::one_vs_rest;
  read(settings, "margin", options.margin);
  read(settings, "rate", options.rate);
  read(settings, "average", options.average);
  read(settings, "shuffle", options.shuffle);
  read(settings, "seed", options.seed);
  options.class_weight = read_class_weight(settings);
  if (!settings.contains("resume")) return;
  const py::dict state = settings["resume"];
  PerceptronState& resume = options.resume.emplace();
  read(state, "classes", resume.classes);
  read(state, "centre", resume.centre);
  read(state, "weights", resume.weights);
  read(state, "timed_corrections", resume.timed_corrections);
  read(state, "rows_seen", resume.rows_seen);
}

void describe_perceptron(PerceptronSummary& summary, py::dict& out) {
  out["separable"] = summary.separable;
  out["errors"] = summary.errors;
  out["mistakes"] = summary.mistakes;
  out["history"] = to_array(summary.history);
  py::dict state;
  state["classes"] = to_array(summary.state.classes);
  state["centre"] = to_array(summary.state.centre);
  state["weights"] = to_array(std::move(summary.state.weights));
  state["timed_corrections"] = to_array(std::move(summary.state.timed_corrections));
  state["rows_seen"] = summary.state.rows_seen;
  out["state"] = state;
}

void read_linear_svm_options(const py::dict& settings, LinearSvmOptions& options) {
  options.loss = settings["hinge"].cast<bool>() ? Loss::hinge : Loss::squared_hinge;
  read(settings, "c", options.c);
  read(settings, "tolerance", options.tolerance);
  read(settings, "fit_intercept", options.fit_intercept);
  read(settings, "start", options.start);
  read(settings, "start_multipliers", options.start_multipliers);
  options.class_weight = read_class_weight(settings);
}

void describe_linear_svm(LinearSvmSummary& summary, py::dict& out) {
  describe_gap(summary, out);
  out["multipliers"] = to_array(std::move(summary.multipliers));
  out["slacks"] = to_array(std::move(summary.slacks));
  out["support"] = to_array(std::move(summary.support));
}

void bind_separability(py::module_& module) {
  def_fit(
      module, "fit_ho_kashyap", &fit_ho_kashyap,
      [](const py::dict& settings, HoKashyapOptions& options) {
        if (settings["classic"].cast<bool>()) options.method = HoKashyapMethod::classic;
        read(settings, "rate", options.rate);
        read(settings, "tolerance", options.tolerance);
      },
      [](HoKashyapSummary& summary, py::dict& out) {
        describe_verdict(summary.verdict, out);
        out["objective"] = summary.objective;
        out["history"] = to_array(summary.history);
        out["b"] = to_array(std::move(summary.b));
      });
  def_fit(
      module, "fit_lp", &fit_lp,
      [](const py::dict& settings, LpOptions& options) {
        read(settings, "tolerance", options.tolerance);
      },
      [](LpSummary& summary, py::dict& out) {
        describe_verdict(summary.verdict, out);
        out["objective"] = summary.objective;
        out["gap"] = summary.gap;
      });
  module.def("check_separability",
             [](const py::handle& x, const py::handle& y, const py::kwargs& settings) {
               Separability found = call_on_rows(&check_separability, x, y, settings,
                                                 [](const py::dict&, IterativeOptions&) {});
               py::dict out;
               describe_verdict(found.verdict, out);
               return py::make_tuple(found.model, out);
             });
}

void bind_capacity(py::module_& module) {
  py::class_<PolynomialMap> map(module, "PolynomialMap");
  map.def(py::init<Index, int, double, double>())
      .def_property_readonly("features", &PolynomialMap::features)
      .def_property_readonly("degree", &PolynomialMap::degree)
      .def_property_readonly("gamma", &PolynomialMap::gamma)
      .def_property_readonly("coef0", &PolynomialMap::coef0)
      .def_property_readonly("width", &PolynomialMap::width);
  def_scoring(map, "transform", &PolynomialMap::transform);
  def_pickle(map);
  module.def("vc_dimension", &capacity::vc_dimension);
  module.def("vc_bound", &capacity::vc_bound);
  module.def("shatters",
             [](const py::handle& points) { return capacity::shatters(Data(points).view()); });
  module.def("radius_margin_bound", [](const SvmModel& model, const py::handle& x, int threads) {
    const auto data = x.is_none() ? std::nullopt : std::optional(Data(x));
    const auto view = data ? std::optional(data->view()) : std::nullopt;
    return to_array(without_gil(
        [&] { return capacity::radius_margin_bound(model, view, interruptible(threads)); }));
  });
}

}  // namespace

void bind_linear(py::module_& module) {
  py::class_<LinearModel> model(module, "LinearModel");
  def_classifier(model);
  def_scoring(model, "distance", &LinearModel::distance);
  def_array(model, "weights", &LinearParameters::weights);
  def_array(model, "intercepts", &LinearParameters::intercepts);
  model.def_property_readonly(
      "features", [](const LinearModel& self) { return self.parameters().weights.cols; });
  model.def("margin", [](const LinearModel& self, const py::handle& x, const py::handle& y,
                         int threads) {
    const Data data(x);
    const std::vector<int> labels = to_vector<int>(y);
    return without_gil([&] { return self.margin(data.view(), labels, interruptible(threads)); });
  });

  def_fit(module, "fit_perceptron", &fit_perceptron, read_perceptron_options, describe_perceptron);
  def_fit(module, "fit_linear_svm", &fit_linear_svm, read_linear_svm_options, describe_linear_svm);
  def_fit_on_shards(module, "fit_linear_svm_on_shards", &fit_linear_svm_on_shards,
                    read_linear_svm_options, describe_gap);
  bind_separability(module);
  bind_capacity(module);
}

}  // namespace ldfcore::python

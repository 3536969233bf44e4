// Scatter, LDA and minimum squared error.
#include "convert.h"

namespace ldfcore::python {
namespace {

/// A scatter crosses as (classes, counts, means, within).
Scatter to_scatter(const py::tuple& parts) {
  return {to_vector<int>(parts[0]), to_vector<double>(parts[1]), to_dense(parts[2]),
          to_dense(parts[3])};
}

py::object from_scatter(std::optional<Scatter> scatter) {
  if (!scatter) return py::none();
  return py::make_tuple(to_array(scatter->classes), to_array(scatter->counts),
                        to_array(std::move(scatter->means)), to_array(std::move(scatter->within)));
}

void read_lda_options(const py::dict& settings, LdaOptions& options) {
  read(settings, "shrinkage", options.shrinkage);
  read(settings, "ledoit_wolf", options.ledoit_wolf);
  read(settings, "priors", options.priors);
  read(settings, "costs", options.costs);
}

void describe_lda(LdaSummary& summary, py::dict& out) {
  out["shrinkage"] = summary.shrinkage;
  out["singular"] = summary.singular;
  out["scatter"] = from_scatter(std::move(summary.scatter));
}

void read_mse_options(const py::dict& settings, MseOptions& options) {
  read(settings, "alpha", options.alpha);
  read(settings, "alphas", options.alphas);
  read(settings, "auto_alpha", options.auto_alpha);
  read(settings, "b", options.b);
  if (settings["fisher"].cast<bool>()) options.margins = Margins::fisher;
}

void describe_mse(MseSummary& summary, py::dict& out) {
  out["alpha"] = summary.alpha;
  out["loo_accuracy"] = summary.loo_accuracy;
  out["scatter"] = from_scatter(std::move(summary.scatter));
}

/// Wraps fit(scatter, options) as name(scatter, **settings) -> (model, summary).
template <class Options, class FitScatter, class Describe>
void def_fit_scatter(py::module_& module, const char* name, FitScatter fit,
                     void (*read_own)(const py::dict&, Options&), Describe describe) {
  module.def(name, [=](const py::tuple& parts, const py::kwargs& settings) {
    Scatter scatter = to_scatter(parts);
    const auto options = options_from<Options>(settings, read_own);
    return to_tuple(without_gil([&] { return fit(std::move(scatter), options); }), describe);
  });
}

void bind_scatter(py::module_& module) {
  const auto no_more = [](const py::dict&, FitOptions&) {};
  module.def("scatter_matrices",
             [=](const py::handle& x, const py::handle& y, const py::kwargs& settings) {
               return from_scatter(call_on_rows(&scatter_matrices, x, y, settings, no_more));
             });
  module.def("merge_scatter", [](const py::tuple& a, const py::tuple& b) {
    return from_scatter(merge(to_scatter(a), to_scatter(b)));
  });
  module.def("between_scatter",
             [](const py::tuple& parts) { return to_array(to_scatter(parts).between()); });
  module.def("total_scatter",
             [](const py::tuple& parts) { return to_array(to_scatter(parts).total()); });
  module.def("shrunk_covariance", [](const py::tuple& parts, double shrinkage, bool ledoit_wolf) {
    return to_array(shrunk_covariance(to_scatter(parts), shrinkage, ledoit_wolf));
  });
  module.def("generalized_eigh", [](const py::handle& a, const py::handle& b, int threads) {
    const Data left(a), right(b);
    Eigenpairs pairs = without_gil(
        [&] { return generalized_eigh(left.view(), right.view(), interruptible(threads)); });
    return py::make_tuple(to_array(pairs.values), to_array(std::move(pairs.vectors)));
  });
  module.def("fisher_criterion", [=](const py::handle& w, const py::handle& x, const py::handle& y,
                                     const py::kwargs& settings) {
    const Data directions(w), data(x);
    const std::vector<int> labels = to_vector<int>(y);
    const auto options = options_from<FitOptions>(settings, no_more);
    return without_gil(
        [&] { return fisher_criterion(directions.view(), data.view(), labels, options); });
  });
}

}  // namespace

void bind_discriminant(py::module_& module) {
  bind_scatter(module);
  py::class_<LdaModel> model(module, "LdaModel");
  def_classifier(model);
  def_scoring(model, "predict_proba", &LdaModel::predict_proba);
  def_scoring(model, "predict_log_proba", &LdaModel::predict_log_proba);
  def_scoring(model, "transform", &LdaModel::transform);
  def_array(model, "priors", &LdaParameters::priors);
  def_array(model, "means", &LdaParameters::means);
  def_array(model, "centre", &LdaParameters::centre);
  def_array(model, "directions", &LdaParameters::directions);
  def_array(model, "eigenvalues", &LdaParameters::eigenvalues);
  def_array(model, "costs", &LdaParameters::costs);
  model.def_property_readonly("linear", [](const LdaModel& self) { return self.linear(); });
  model.def_property_readonly("features",
                              [](const LdaModel& self) { return self.parameters().means.cols; });

  def_fit<Fit<LdaModel, LdaSummary>, LdaOptions>(module, "fit_lda", &fit_lda, read_lda_options,
                                                 describe_lda);
  def_fit<Fit<LinearModel, MseSummary>, MseOptions>(module, "fit_mse", &fit_mse, read_mse_options,
                                                    describe_mse);
  def_fit_scatter(
      module, "fit_lda_to_scatter",
      [](Scatter s, const LdaOptions& o) { return fit_lda(std::move(s), o); }, read_lda_options,
      describe_lda);
  def_fit_scatter(
      module, "fit_mse_to_scatter",
      [](Scatter s, const MseOptions& o) { return fit_mse(std::move(s), o); }, read_mse_options,
      describe_mse);
  def_fit_on_shards(module, "fit_lda_on_shards", &fit_lda_on_shards, read_lda_options,
                    describe_lda);
  def_fit_on_shards(module, "fit_mse_on_shards", &fit_mse_on_shards, read_mse_options,
                    describe_mse);
}

}  // namespace ldfcore::python

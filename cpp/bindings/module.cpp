#include "convert.h"

PYBIND11_MODULE(_native, module) {
  namespace py = pybind11;
  py::register_exception<ldfcore::NotSeparableError>(module, "NotSeparableError", PyExc_ValueError)
      .attr("__doc__") = "A hard margin was asked of classes that the model cannot separate.";
  module.def("default_threads", &ldfcore::default_threads);
  module.def(
      "build_info",
      [] {
        const ldfcore::BuildInfo info = ldfcore::build_info();
        py::dict out;
        out["version"] = info.version;
        out["isa"] = info.isa;
        out["available_isas"] = info.available_isas;
        out["eigen"] = info.eigen;
        out["compiler"] = info.compiler;
        return out;
      },
      "The version, compiler and Eigen of this build, and the instruction set in use ('isa').");
  ldfcore::python::bind_svm(module);
  ldfcore::python::bind_linear(module);
  ldfcore::python::bind_discriminant(module);
  ldfcore::python::bind_files(module);
}

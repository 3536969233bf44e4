// Argument checks that hold in every build type.
#pragma once

#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>

#include "ldfcore/matrix.h"

namespace ldfcore {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

template <class Container>
Index length(const Container& container) {
  return static_cast<Index>(container.size());
}

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) refuse(parts...);
}

inline void require_positive(const char* name, double value) {
  require(value > 0 && std::isfinite(value), name, " is ", value,
          "; it must be positive and finite");
}

inline void require_non_negative(const char* name, double value) {
  require(value >= 0 && std::isfinite(value), name, " is ", value,
          "; it must be finite and not negative");
}

inline void require_all_finite(const char* name, const std::vector<double>& values) {
  for (const double value : values)
    require(std::isfinite(value), name, " must be finite, not ", value);
}

inline void require_shape(const char* name, const Matrix& m, Index rows, Index cols) {
  require(
      m.rows == rows && m.cols == cols && double(m.values.size()) == double(rows) * double(cols),
      name, " must have the shape ", rows, " x ", cols, ", not ", m.rows, " x ", m.cols);
  require_all_finite(name, m.values);
}

}  // namespace ldfcore

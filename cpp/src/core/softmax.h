// From scores to class probabilities. A single column is the log odds of the second of two classes.
#pragma once

#include "ldfcore/matrix.h"

namespace ldfcore {

Matrix softmax(Matrix scores);
Matrix log_softmax(Matrix scores);

}  // namespace ldfcore

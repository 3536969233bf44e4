#pragma once

#include "ldfcore/build_info.h"
#include "ldfcore/fit.h"
#include "ldfcore/kernel.h"
#include "ldfcore/matrix.h"
#include "ldfcore/svm.h"

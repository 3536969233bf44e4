// Fits to rows that are spread over processes or machines.
//
// The fit sends a few questions. Each shard answers from its own rows with answer_shard(), and the
// answers are folded into one with merge_answers(), in any order. Messages are opaque bytes between
// copies of one build. They hold sums over rows, and for fit_nystroem() the landmarks.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ldfcore/lda.h"
#include "ldfcore/linear_svm.h"
#include "ldfcore/mse.h"
#include "ldfcore/nystroem.h"

namespace ldfcore {

/// Takes a question, and returns the merged answers of all shards.
using AskShards = std::function<std::string(const std::string& question)>;

/// The shard's sample weights go in `options`; those in the options of the fit are not used.
std::string answer_shard(const std::string& question, const MatrixView& x,
                         const std::vector<int>& labels, const FitOptions& options = {});
std::string merge_answers(const std::string& a, const std::string& b);

Fit<LdaModel, LdaSummary> fit_lda_on_shards(const AskShards& ask, const LdaOptions& options = {});
Fit<LinearModel, MseSummary> fit_mse_on_shards(const AskShards& ask,
                                               const MseOptions& options = {});
/// For the squared hinge and a finite c.
Fit<LinearModel, GapSummary> fit_linear_svm_on_shards(const AskShards& ask,
                                                      const LinearSvmOptions& options = {});
Fit<NystroemModel, GapSummary> fit_nystroem_on_shards(const AskShards& ask,
                                                      const NystroemOptions& options = {});

}  // namespace ldfcore

// Packs rows into the panels that the compute routines multiply by.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/rows.h"

namespace ldfcore {

template <class T>
class PanelPacker {
 public:
  /// How many rows to pack at a time for the panels to stay in L2: a multiple of kLine.
  static Index batch_size(const RowFormat& format);

  /// The result refers to `rows` and lasts until the next call.
  compute::Panels<T> pack(const RowFormat& format, Span<compute::Row<T>> rows);

 private:
  compute::Postings<T> index_rare_features(const RowFormat& format, Span<compute::Row<T>> rows);

  Buffer<T> values_;
  Buffer<T> squared_norms_;
  std::shared_ptr<std::int32_t> list_of_;  // List 0 is empty, for the features that do not occur.
  std::vector<std::int32_t> listed_;
  std::vector<std::int32_t> starts_;
  std::vector<std::uint16_t> posting_rows_;
  std::vector<T> posting_values_;
};

}  // namespace ldfcore

// Values to bytes and back, as docs/model-file.md specifies. A type takes part through one
// function, fields(archive, value), which lists its members for both directions.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/check.h"
#include "ldfcore/kernel.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ldfcore supports little-endian machines only"
#endif

namespace ldfcore {

static_assert(sizeof(Index) == 8 && sizeof(int) == 4, "ldfcore supports 64-bit machines only");

template <class T>
inline constexpr bool kIsPlain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Writer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }

  std::string bytes;

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (kIsPlain<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      fields(*this, const_cast<T&>(value));  // Only reads.
    }
  }
  void write(const std::string& text) { write(length(text)), bytes += text; }
  template <class T>
  void write(const std::vector<T>& values) {
    write(length(values));
    if constexpr (kIsPlain<T>) {
      if (!values.empty())
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    } else {
      for (const T& value : values) write(value);
    }
  }
  template <class Key, class Value>
  void write(const std::map<Key, Value>& entries) {
    write(length(entries));
    for (const auto& [key, value] : entries) write(key), write(value);
  }
  template <class T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  template <class A, class B>
  void write(const std::variant<A, B>& value) {
    write(value.index() == 1);
    std::visit([this](const auto& held) { this->write(held); }, value);
  }
};

/// Never allocates for a count that the remaining bytes could not fill.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }
  void finish() const { require(rest_.empty(), "there are ", rest_.size(), " bytes too many"); }

 private:
  std::string_view take(std::uint64_t count, std::size_t size_each) {
    require(count <= rest_.size() / size_each, "a size of ", count, " runs past the end");
    const std::string_view taken = rest_.substr(0, count * size_each);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  void read(T& value) {
    if constexpr (kIsPlain<T>) {
      take(1, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      fields(*this, value);
    }
  }
  void read(bool& flag) {
    const int byte = next<std::uint8_t>();
    require(byte <= 1, "a flag is ", byte);
    flag = byte == 1;
  }
  void read(std::string& text) { text = take(next<std::uint64_t>(), 1); }
  template <class T>
  void read(std::vector<T>& values) {
    const auto count = next<std::uint64_t>();
    if constexpr (kIsPlain<T>) {
      const std::string_view taken = take(count, sizeof(T));
      values.resize(count);
      if (count > 0) std::memcpy(values.data(), taken.data(), taken.size());
    } else {
      for (std::uint64_t k = 0; k < count; ++k) read(values.emplace_back());
    }
  }
  template <class Key, class Value>
  void read(std::map<Key, Value>& entries) {
    for (auto left = next<std::uint64_t>(); left > 0; --left) read(entries[next<Key>()]);
  }
  template <class T>
  void read(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }
  template <class A, class B>
  void read(std::variant<A, B>& value) {
    next<bool>() ? read(value.template emplace<B>()) : read(value.template emplace<A>());
  }

  std::string_view rest_;
};

template <class Archive>
void fields(Archive& archive, Matrix& m) {
  archive(m.rows, m.cols, m.values);
  require(m.rows >= 0 && m.cols >= 0 && double(m.rows) * double(m.cols) == double(m.values.size()),
          "a matrix of ", m.rows, " x ", m.cols, " has ", m.values.size(), " values");
}

template <class Archive>
void fields(Archive& archive, Samples& s) {
  archive(s.rows, s.cols, s.values, s.columns, s.offsets);
}

template <class Archive>
void fields(Archive& archive, Kernel& k) {
  require(k.type != KernelType::custom, "a custom kernel is code, which cannot be stored");
  archive(k.type, k.gamma, k.coef0, k.degree);
}

}  // namespace ldfcore

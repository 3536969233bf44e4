// Eigen's packets for the instruction set being compiled, and the few functions built on them.
//
// Everything here has internal linkage or lies in the renamed Eigen namespace: a symbol shared
// between instruction sets could hand AVX-512 code to an older processor.
#pragma once

#include <Eigen/Core>
#include <cstring>
#include <type_traits>

#include "compute/routines.h"

#if defined(__GNUC__)
#define LDFCORE_UNROLL _Pragma("GCC unroll 16")
#else
#define LDFCORE_UNROLL
#endif

namespace ldfcore::compute {
namespace {

using Eigen::internal::padd;
using Eigen::internal::pdiv;
using Eigen::internal::pmadd;
using Eigen::internal::pmax;
using Eigen::internal::pmin;
using Eigen::internal::pmul;
using Eigen::internal::predux;
using Eigen::internal::psub;

template <class T>
struct Simd {
  using Packet = typename Eigen::internal::packet_traits<T>::type;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Index kLanes = Eigen::internal::packet_traits<T>::size;
  static constexpr bool kSingle = sizeof(T) == 4;
#if defined(EIGEN_VECTORIZE_AVX512) || EIGEN_ARCH_ARM64
  static constexpr int kRegisters = 32;
#else
  static constexpr int kRegisters = 16;
#endif

  static EIGEN_ALWAYS_INLINE Packet load(const T* from) {
    return Eigen::internal::ploadu<Packet>(from);
  }
  static EIGEN_ALWAYS_INLINE void store(T* to, const Packet& x) { Eigen::internal::pstoreu(to, x); }
  static EIGEN_ALWAYS_INLINE Packet all(T value) { return Eigen::internal::pset1<Packet>(value); }

  static EIGEN_ALWAYS_INLINE T from_bits(Bits bits) {
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
  static EIGEN_ALWAYS_INLINE Bits to_bits(T value) {
    Bits bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  /// Moves the lowest bits of each lane into its exponent field.
  static EIGEN_ALWAYS_INLINE Packet shift_into_exponent(const Packet& x) {
    constexpr int kMantissa = kSingle ? 23 : 52;
#if defined(__GNUC__)
    typedef Bits Lanes __attribute__((vector_size(sizeof(Packet))));  // NOLINT(modernize-use-using)
    return (Packet)((Lanes)x << kMantissa);
#else
    T lanes[kLanes];
    store(lanes, x);
    for (T& lane : lanes) lane = from_bits(to_bits(lane) << kMantissa);
    return load(lanes);
#endif
  }

  /// 2^min(x, 0) to about one rounding error, in half the instructions of a general exp. It stops
  /// falling well above the subnormal numbers, which are slow.
  static EIGEN_ALWAYS_INLINE Packet decay(const Packet& x) {
    // Adding this rounds to an integer n and leaves n + the exponent bias in the lowest bits.
    const Packet rounder = all(kSingle ? T(12582912.0 + 127) : T(6755399441055744.0 + 1023));
    const Packet clamped = pmin(pmax(x, all(kSingle ? -80 : -800)), all(0));
    const Packet rounded = padd(clamped, rounder);
    const Packet f = psub(clamped, psub(rounded, rounder));
    // (2^f - 1) / f on [-1/2, 1/2], highest power first.
    Packet p;
    if constexpr (kSingle) {
      p = horner(f, 1.326472731e-3, 9.671512991e-3, 5.550733808e-2, 0.2402224202, 0.6931469779);
    } else {
      p = horner(f, 7.072585949269224e-9, 1.0208690299958306e-7, 1.321544258792169e-6,
                 1.5252657260200837e-5, 1.540353044173605e-4, 1.3333558230164974e-3,
                 9.618129107606888e-3, 5.550410866444772e-2, 0.24022650695910097, 0.69314718055995);
    }
    return pmul(pmadd(p, f, all(1)), shift_into_exponent(rounded));
  }

  template <class... Coefficients>
  static EIGEN_ALWAYS_INLINE Packet horner(const Packet& x, double highest, Coefficients... rest) {
    Packet sum = all(T(highest));
    ((sum = pmadd(sum, x, all(T(rest)))), ...);
    return sum;
  }
};

constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }

template <class T>
constexpr Index padded(Index count) {
  return (count + kLine<T> - 1) / kLine<T> * kLine<T>;
}

}  // namespace
}  // namespace ldfcore::compute

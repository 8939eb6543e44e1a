#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>

namespace headrace {

/// 128 bits of XXH3. Digests also add and subtract, wrapping, which is how bags of rows are named.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;
  auto fields(this auto& self) { return std::tie(self.high, self.low); }

  Digest& operator+=(const Digest& other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
    return *this;
  }
  Digest& operator-=(const Digest& other) {
    high -= other.high + (low < other.low ? 1 : 0);
    low -= other.low;
    return *this;
  }

  /// 32 lower-case hexadecimal digits.
  [[nodiscard]] std::string hex() const;
  static Digest from_hex(std::string_view digits);
};

Digest digest_of(std::string_view bytes);

/// The digest of a file's bytes. Throws `Storage` if it cannot be read.
Digest digest_of_file(const std::filesystem::path& file);

/// The same, handing each block to `consume` as it is read.
Digest digest_of_file(const std::filesystem::path& file, const std::function<void(std::string_view)>& consume);

/// Digests a sequence of values. Each is framed, so that no two sequences give the same bytes.
class Hasher {
 public:
  Hasher& add(std::string_view text);
  Hasher& add(std::int64_t number);
  Hasher& add(const Digest& digest);
  [[nodiscard]] Digest finish() const { return digest_of(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace headrace

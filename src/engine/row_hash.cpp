#include "engine/row_hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "base/error.hpp"

// Every value takes a slot whose width depends on its type alone: a tag byte, then the value or a hash of it. So rows
// are laid out a column at a time, in tight loops, and each is then hashed with one call.
namespace headrace::engine {
namespace {

constexpr std::uint8_t kInline = 1;
constexpr std::uint8_t kHashed = 2;
constexpr std::size_t kHashWidth = 16;
constexpr std::size_t kBlockBytes = std::size_t{16} << 10;

enum class Form : std::uint8_t { Fixed, Float, Double, HugeInt, Text, List, Array, Struct };

std::size_t fixed_width(duckdb_type id) {
  switch (id) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_UTINYINT:
      return 1;
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_USMALLINT:
      return 2;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_SQLNULL:
      return 4;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_DOUBLE:
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIME_NS:
    case DUCKDB_TYPE_TIME_TZ:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
      return 8;
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_UUID:
    case DUCKDB_TYPE_INTERVAL:
      return 16;
    default:
      throw Error(Code::UnsupportedType, "a value has a type that cannot be hashed");
  }
}

void write_hash(std::uint8_t* slot, const void* bytes, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  slot[0] = kHashed;
  std::memcpy(slot + 1, &hash.low64, sizeof hash.low64);
  std::memcpy(slot + 1 + sizeof hash.low64, &hash.high64, sizeof hash.high64);
}

/// Writes the values of one vector into slots.
class Encoder {
 public:
  Encoder(duckdb_vector vector, RowTotals& totals)
      : totals_(totals), data_(duckdb_vector_get_data(vector)), validity_(duckdb_vector_get_validity(vector)) {
    const Type type(duckdb_vector_get_column_type(vector));
    switch (const duckdb_type id = duckdb_get_type_id(type.get())) {
      case DUCKDB_TYPE_VARCHAR:
      case DUCKDB_TYPE_BLOB:
      case DUCKDB_TYPE_BIT:
      case DUCKDB_TYPE_BIGNUM:
        form_ = Form::Text;
        break;
      case DUCKDB_TYPE_LIST:
      case DUCKDB_TYPE_MAP:
        form_ = Form::List;
        children_.emplace_back(duckdb_list_vector_get_child(vector), totals);
        break;
      case DUCKDB_TYPE_ARRAY:
        form_ = Form::Array;
        array_size_ = duckdb_array_type_array_size(type.get());
        children_.emplace_back(duckdb_array_vector_get_child(vector), totals);
        break;
      case DUCKDB_TYPE_STRUCT:
      case DUCKDB_TYPE_UNION:
        form_ = Form::Struct;
        width_ = 0;
        for (idx_t i = 0; i < duckdb_struct_type_child_count(type.get()); ++i) {
          width_ += children_.emplace_back(duckdb_struct_vector_get_child(vector, i), totals).slot_width();
        }
        break;
      case DUCKDB_TYPE_DECIMAL:
        width_ = fixed_width(duckdb_decimal_internal_type(type.get()));
        break;
      case DUCKDB_TYPE_ENUM:
        width_ = fixed_width(duckdb_enum_internal_type(type.get()));
        break;
      default:
        width_ = fixed_width(id);
        if (id == DUCKDB_TYPE_FLOAT) form_ = Form::Float;
        if (id == DUCKDB_TYPE_DOUBLE) form_ = Form::Double;
        if (id == DUCKDB_TYPE_HUGEINT) form_ = Form::HugeInt;
    }
  }

  [[nodiscard]] std::size_t slot_width() const { return 1 + width_; }

  /// Encodes `count` values from `first` on, `stride` bytes apart. The slots start as zeros, which is how NULL stays.
  void encode(idx_t first, idx_t count, std::uint8_t* slots, std::size_t stride) {
    const auto each = [&](auto write) {
      const std::uint64_t* const validity = validity_;
      for (idx_t row = first; row < first + count; ++row, slots += stride) {
        if (is_valid(validity, row)) write(row, slots);
      }
    };
    switch (form_) {
      case Form::Fixed:
        if (width_ == 1) return each(copier<std::uint8_t>());
        if (width_ == 2) return each(copier<std::uint16_t>());
        if (width_ == 4) return each(copier<std::uint32_t>());
        if (width_ == 8) return each(copier<std::uint64_t>());
        return each(copier<duckdb_uhugeint>());
      case Form::Float:
        return each(float_copier<float>());
      case Form::Double:
        return each(float_copier<double>());
      case Form::HugeInt:
        return each([this, copy = copier<duckdb_hugeint>()](idx_t row, std::uint8_t* slot) {
          const duckdb_hugeint value = values<duckdb_hugeint>()[row];
          if (value.upper != (static_cast<std::int64_t>(value.lower) < 0 ? -1 : 0)) totals_.hazards.wide_integer = true;
          copy(row, slot);
        });
      case Form::Text:
        return each([this, texts = values<duckdb_string_t>()](idx_t row, std::uint8_t* slot) {
          if (texts[row].value.inlined.length <= sizeof texts[row].value.inlined.inlined) return put(slot, texts[row]);
          const std::string_view text = text_of(texts[row]);
          write_hash(slot, text.data(), text.size());
          totals_.bytes += static_cast<std::int64_t>(text.size());
        });
      case Form::List:
        return each([this](idx_t row, std::uint8_t* slot) {
          const duckdb_list_entry entry = values<duckdb_list_entry>()[row];
          encode_elements(entry.offset, entry.length, slot);
        });
      case Form::Array:
        return each([this](idx_t row, std::uint8_t* slot) { encode_elements(row * array_size_, array_size_, slot); });
      case Form::Struct:
        return each([this](idx_t row, std::uint8_t* slot) {
          *slot++ = kInline;
          for (Encoder& child : children_) {
            child.encode(row, 1, slot, 0);
            slot += child.slot_width();
          }
        });
    }
  }

 private:
  template <class T>
  [[nodiscard]] const T* values() const {
    return static_cast<const T*>(data_);
  }

  template <class T>
  static void put(std::uint8_t* slot, const T& value) {
    slot[0] = kInline;
    std::memcpy(slot + 1, &value, sizeof value);
  }

  template <class T>
  struct Copier {
    const T* values;
    void operator()(idx_t row, std::uint8_t* slot) const { put(slot, values[row]); }
  };
  template <class T>
  [[nodiscard]] Copier<T> copier() const {
    return {values<T>()};
  }

  template <class T>
  struct FloatCopier {
    const T* values;
    Hazards* hazards;
    void operator()(idx_t row, std::uint8_t* slot) const {
      const T value = values[row];
      if (value == 0 && std::signbit(value)) hazards->negative_zero = true;
      put(slot, std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
    }
  };
  template <class T>
  FloatCopier<T> float_copier() {
    return {values<T>(), &totals_.hazards};
  }

  void encode_elements(idx_t first, idx_t count, std::uint8_t* slot) {
    Encoder& child = children_.front();
    elements_.assign(count * child.slot_width(), 0);
    child.encode(first, count, elements_.data(), child.slot_width());
    write_hash(slot, elements_.data(), elements_.size());
    totals_.bytes += static_cast<std::int64_t>(elements_.size());
  }

  RowTotals& totals_;
  const void* data_;
  const std::uint64_t* validity_;
  Form form_ = Form::Fixed;
  std::size_t width_ = kHashWidth;
  idx_t array_size_ = 0;
  std::vector<Encoder> children_;
  std::vector<std::uint8_t> elements_;
};

}  // namespace

RowTotals& RowTotals::operator+=(const RowTotals& other) {
  rows += other.rows;
  sum += other.sum;
  bytes += other.bytes;
  hazards.negative_zero |= other.hazards.negative_zero;
  hazards.wide_integer |= other.hazards.wide_integer;
  return *this;
}

RowTotals hash_rows(duckdb_data_chunk chunk, idx_t first_column, duckdb_uhugeint* each) {
  RowTotals totals;
  std::vector<Encoder> columns;
  std::size_t stride = 0;
  for (idx_t i = first_column; i < duckdb_data_chunk_get_column_count(chunk); ++i) {
    stride += columns.emplace_back(duckdb_data_chunk_get_vector(chunk, i), totals).slot_width();
  }
  const idx_t rows = duckdb_data_chunk_get_size(chunk);
  const idx_t block_rows = std::max<idx_t>(kBlockBytes / std::max<std::size_t>(stride, 1), 16);
  std::vector<std::uint8_t> block;
  Digest sum;
  for (idx_t first = 0; first < rows; first += block_rows) {
    const idx_t count = std::min(block_rows, rows - first);
    block.assign(count * stride, 0);
    std::uint8_t* slots = block.data();
    for (Encoder& column : columns) {
      column.encode(first, count, slots, stride);
      slots += column.slot_width();
    }
    for (idx_t row = 0; row < count; ++row) {
      const XXH128_hash_t hash = XXH3_128bits(block.data() + (row * stride), stride);
      sum += Digest{hash.high64, hash.low64};
      if (each != nullptr) each[first + row] = {.lower = hash.low64, .upper = hash.high64};
    }
  }
  totals.sum = sum;
  totals.rows = static_cast<std::int64_t>(rows);
  totals.bytes += static_cast<std::int64_t>(duckdb_vector_size() * stride);
  return totals;
}

}  // namespace headrace::engine

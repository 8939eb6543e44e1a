#include "sources/decompress.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <string>

namespace headrace::sources {
namespace {

constexpr std::string_view kGzip = "\x1f\x8b";
constexpr std::string_view kZstandard = "\x28\xb5\x2f\xfd";
constexpr unsigned kBlock = 128U << 10;

std::string first_bytes(const fs::path& file) {
  std::string bytes(4, '\0');
  if (::read(File(file, O_RDONLY).descriptor(), bytes.data(), bytes.size()) < 0) fail_on_file("read", file);
  return bytes;
}

bool read_gzip(const fs::path& file, const std::function<void(std::string_view)>& consume) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> archive(gzopen(file.c_str(), "rbe"), gzclose);
  if (!archive) fail_on_file("open", file);
  std::string block(kBlock, '\0');
  int code = 0;
  for (int size = 1; size > 0 && code == 0;) {
    size = gzread(archive.get(), block.data(), kBlock);
    // An early end is reported only by the read that meets it.
    gzerror(archive.get(), &code);
    if (size > 0) consume(std::string_view(block).substr(0, size));
  }
  return code == 0;
}

bool read_zstandard(const fs::path& file, const std::function<void(std::string_view)>& consume) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string block(kBlock, '\0');
  std::size_t outstanding = 0;
  read_blocks(file, [&](std::string_view bytes) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (in.pos < in.size && ZSTD_isError(outstanding) == 0) {
      ZSTD_outBuffer out{block.data(), block.size(), 0};
      outstanding = ZSTD_decompressStream(state.get(), &out, &in);
      consume({block.data(), out.pos});
    }
  });
  return outstanding == 0;
}

}  // namespace

bool is_compressed(const fs::path& file) {
  const std::string start = first_bytes(file);
  return start.starts_with(kGzip) || start == kZstandard;
}

bool decompress(const fs::path& file, const std::function<void(std::string_view)>& consume) {
  const std::string start = first_bytes(file);
  if (start.starts_with(kGzip)) return read_gzip(file, consume);
  if (start == kZstandard) return read_zstandard(file, consume);
  read_blocks(file, consume);
  return true;
}

}  // namespace headrace::sources

#include "net/content_coding.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "base/limits.h"
#include "base/text.h"
#include "net/http_reader.h"

namespace clawgate {
namespace {

constexpr size_t kDecodingStep = 128 * limits::kKiB;
constexpr int kGzipOrZlibHeader = MAX_WBITS + 32;

// In both formats a body may be several compressed pieces, end to end.
Result<std::string> inflated(std::string_view body, size_t limit) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(body.begin()),
                  .avail_in = static_cast<uInt>(body.size())};
  if (inflateInit2(&stream, kGzipOrZlibHeader) != Z_OK) throw Failure("zlib could not start");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::string text;
  std::string step(kDecodingStep, '\0');
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(step.data());
    stream.avail_out = kDecodingStep;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return fail("the compressed body is damaged");
    text.append(step, 0, kDecodingStep - stream.avail_out);
    if (text.size() > limit) return fail("{}", kBodyTooLarge);
    if (status == Z_STREAM_END && stream.avail_in == 0) return text;
    if (status == Z_STREAM_END) inflateReset(&stream);
  }
}

Result<std::string> zstd_decoded(std::string_view body, size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_inBuffer input{body.begin(), body.size(), 0};
  std::string text;
  std::string step(kDecodingStep, '\0');
  while (true) {
    ZSTD_outBuffer output{step.data(), step.size(), 0};
    const size_t missing = ZSTD_decompressStream(context.get(), &output, &input);
    const bool is_used_up = input.pos == input.size;
    if (ZSTD_isError(missing) != 0 || (missing != 0 && is_used_up && output.pos < output.size)) {
      return fail("the compressed body is damaged");
    }
    text.append(step, 0, output.pos);
    if (text.size() > limit) return fail("{}", kBodyTooLarge);
    if (missing == 0 && is_used_up) return text;
  }
}

}  // namespace

Result<std::string> decoded_body(std::string_view coding, std::string body, size_t limit) {
  const std::string name = lowercase(trim(coding));
  if (name.empty() || name == "identity" || body.empty()) return body;
  if (name == "gzip" || name == "x-gzip" || name == "deflate") return inflated(body, limit);
  if (name == "zstd") return zstd_decoded(body, limit);
  return fail("{}", kUnknownCoding);
}

}  // namespace clawgate

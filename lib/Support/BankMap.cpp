#include "opsmith/Support/BankMap.h"

#include "opsmith/Support/Strided.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

namespace opsmith {

constexpr int64_t kBanks = 32;
constexpr int64_t kWordBytes = 4;
constexpr int64_t kLineBytes = kBanks * kWordBytes;
constexpr int64_t kMaxLines = 32;

// In pixels.
constexpr int64_t kByteWidth = 4;
constexpr int64_t kLineHeight = 14;
constexpr int64_t kMargin = 32;
constexpr int64_t kHeading = 64;
constexpr int64_t kPanelWidth = (kLineBytes * kByteWidth) + kMargin;

static int64_t countLines(const SharedBuffer &buffer) {
  return std::min(ceilDiv(buffer.numElements, kLineBytes / buffer.elementBytes), kMaxLines);
}

static void drawText(raw_ostream &os, int64_t x, int64_t y, const Twine &text, StringRef style) {
  os << llvm::formatv(R"(<text x="{0}" y="{1}" {2}>)", x, y, style);
  llvm::printHTMLEscaped(text.str(), os);
  os << "</text>\n";
}

static std::string describe(const std::optional<Swizzle> &swizzle) {
  if (!swizzle)
    return "no swizzle";
  if (swizzle->kind == Swizzle::Kind::RotateRows)
    return llvm::formatv("rotate_rows<{0}, {1}>", swizzle->rowWidth, swizzle->accessWidth);
  return llvm::formatv("xor_shuffle<{0}, {1}, {2}, {3}>", swizzle->rowWidth, swizzle->accessWidth,
                       swizzle->rowStride, swizzle->perPhase);
}

static void drawPanel(raw_ostream &os, const SharedBuffer &buffer, bool isAfter) {
  constexpr StringLiteral kSmall = R"(font-size="9" text-anchor="middle")";
  int64_t wordWidth = kWordBytes * kByteWidth, bytes = buffer.elementBytes;
  drawText(os, 0, -20, isAfter ? "After: " + describe(buffer.swizzle) : "Before", "");
  for (int64_t bank = 0; bank != kBanks; ++bank)
    drawText(os, (bank * wordWidth) + (wordWidth / 2), -4, Twine(bank), kSmall);
  int64_t lines = countLines(buffer);
  for (int64_t line = 0; line != lines; ++line)
    drawText(os, -10, ((line + 1) * kLineHeight) - 4, Twine(line), kSmall);

  // Elements that share a word and move together are one cell.
  int64_t step = std::max<int64_t>(kWordBytes / bytes, 1);
  if (buffer.swizzle && buffer.swizzle->accessWidth % step != 0)
    step = 1;
  int64_t shown = std::min(buffer.numElements, lines * kLineBytes / bytes);
  for (int64_t element = 0; element < shown; element += step) {
    int64_t byte = (isAfter && buffer.swizzle ? buffer.swizzle->apply(element) : element) * bytes;
    if (byte >= lines * kLineBytes)
      continue;
    int64_t hue = element * bytes / kWordBytes % kBanks * 330 / kBanks;
    os << llvm::formatv(
              R"(<rect x="{0}" y="{1}" width="{2}" height="{3}" stroke="white" )"
              R"svg(fill="hsl({4},70%,60%)"><title>element {5}: bank {6}</title></rect>)svg",
              byte % kLineBytes * kByteWidth, byte / kLineBytes * kLineHeight,
              step * bytes * kByteWidth, kLineHeight, hue, element, byte / kWordBytes % kBanks)
       << '\n';
  }
}

std::string drawBankMaps(ArrayRef<SharedBuffer> buffers) {
  std::string body;
  llvm::raw_string_ostream os(body);
  int64_t top = 0;
  if (buffers.empty())
    drawText(os, kMargin, kMargin - 8, "No kernel uses shared memory.", "");
  for (const SharedBuffer &buffer : buffers) {
    drawText(os, kMargin, top + kMargin - 8, buffer.title, R"(font-weight="bold")");
    top += kHeading;
    for (bool isAfter : {false, true}) {
      os << llvm::formatv(R"svg(<g transform="translate({0} {1})">)svg",
                          kMargin + (isAfter * kPanelWidth), top)
         << '\n';
      drawPanel(os, buffer, isAfter);
      os << "</g>\n";
    }
    top += countLines(buffer) * kLineHeight;
  }
  return llvm::formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                       R"(font-family="sans-serif" font-size="13">)"
                       "\n"
                       R"(<rect width="100%" height="100%" fill="white"/>)"
                       "\n{2}</svg>\n",
                       kMargin + (2 * kPanelWidth), top + kMargin, body);
}

} // namespace opsmith

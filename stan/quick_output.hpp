// Compiled into each program. A stream prints a number through printf; to_chars gives the same text, and saves an
// eighth of a contrast-based fit's time. Only GCC's library has it for doubles on every system.
#include <algorithm>
#include <charconv>
#include <iterator>
#include <locale>

#if defined(__GLIBCXX__) && defined(__cpp_lib_to_chars)
namespace nmareport {

struct quick_numbers : std::num_put<char> {
  using std::num_put<char>::do_put;

  iter_type do_put(iter_type out, std::ios_base& stream, char fill, double value) const override {
    const bool plain = stream.flags() == (std::ios_base::dec | std::ios_base::skipws) && stream.width() == 0;
    char text[32];
    const int digits = stream.precision();
    const auto [end, error] = std::to_chars(text, std::end(text), value, std::chars_format::general, digits);
    return plain && error == std::errc() ? std::copy(text, end, out) : num_put::do_put(out, stream, fill, value);
  }
};

static const std::locale earlier = std::locale::global(std::locale(std::locale::classic(), new quick_numbers));

}  // namespace nmareport
#endif

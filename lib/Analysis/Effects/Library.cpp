#include "adppg/Analysis/Library.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {
using enum LibraryFunction::Kind;

constexpr const char *PrecisionSuffixes[] = {"", "f", "l"};

llvm::StringMap<LibraryFunction> makeTable() {
  llvm::StringMap<LibraryFunction> Table;
  auto Add = [&](LibraryFunction Does, llvm::StringRef Names) {
    for (llvm::StringRef Name : llvm::split(Names, ' '))
      Table[Name] = Does;
  };
  auto AddMath = [&](LibraryFunction Does, llvm::StringRef Names) {
    for (llvm::StringRef Name : llvm::split(Names, ' '))
      for (const char *Suffix : PrecisionSuffixes)
        Table[(Name + Suffix).str()] = Does;
  };

  AddMath(
      {Math},
      "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp "
      "exp10 exp2 expm1 fdim fma fmod hypot ilogb j0 j1 jn ldexp llrint "
      "llround log log10 log1p log2 logb lrint lround nextafter nexttoward "
      "pow remainder scalbln scalbn sin sinh sqrt tan tanh tgamma y0 y1 yn "
      "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp "
      "clog clog10 cpow csin csinh csqrt ctan ctanh drem scalb significand");
  AddMath({Pure},
          "ceil copysign fabs floor fmax fmaxmag fmin fminmag nearbyint rint "
          "round roundeven trunc huge_val inf cimag conj cproj creal __isnan "
          "__isinf __finite __signbit __fpclassify signbit isnan isinf finite "
          "nextup nextdown powi __issignaling");
  AddMath({.Is = Math, .SetsSigngam = true}, "gamma lgamma");
  AddMath({Math, "r"}, "nan");
  AddMath({Pure, "-o"}, "frexp modf");
  AddMath({Math, "-o"}, "sincos");
  // It stores no quotient for a NaN result.
  AddMath({Math, "--m"}, "remquo");
  Add({Math, "-o"}, "lgamma_r lgammaf_r lgammal_r");
  Add({Pure}, "abs labs llabs imaxabs ffs ffsl ffsll isfinite "
              "isnormal isinf_sign fpclassify isgreater isgreaterequal isless "
              "islessequal islessgreater isunordered complex clz clzl clzll "
              "ctz ctzl ctzll popcount popcountl popcountll parity parityl "
              "parityll bswap16 bswap32 bswap64 __bswap_16 __bswap_32 "
              "__bswap_64 htonl htons ntohl ntohs prefetch "
              "object_size dynamic_object_size difftime clrsb clrsbl clrsbll "
              "isascii toascii");
  Add({.Is = Pure, .MayTrap = true}, "div ldiv lldiv imaxdiv unreachable");
  for (const char *Operation : {"add", "sub", "mul"})
    Add({Pure, "--o"},
        llvm::formatv(
            "{0}_overflow s{0}_overflow s{0}l_overflow s{0}ll_overflow "
            "u{0}_overflow u{0}l_overflow u{0}ll_overflow",
            Operation)
            .str());
  Add({Pure, "WRn"}, "memcpy memmove mempcpy");
  Add({Pure, "RWn"}, "bcopy");
  Add({Pure, "W-n"}, "memset");
  Add({Pure, "Wn"}, "bzero explicit_bzero");
  Add({Pure, "RRn"}, "memcmp bcmp");
  Add({Pure, "R-l"}, "memchr memrchr");
  Add({Pure, "Wrn"}, "strncpy stpncpy");
  Add({Pure, "sr"}, "strcpy stpcpy");
  Add({Pure, "ur"}, "strcat strncat");
  Add({Pure, "r"}, "strlen strnlen strcmp strncmp strchr strrchr strstr strspn "
                   "strcspn strpbrk strchrnul index rindex strverscmp");
  Add({.Is = Pure, .Arguments = "ure", .ResumesString = true}, "strtok_r");
  Add({Pure, "m"}, "rand_r");
  Add({Pure, "mo"}, "drand48_r lrand48_r mrand48_r");
  Add({Pure, "-m"}, "srand48_r");
  Add({.Is = Pure,
       .Arguments = "m",
       .UsesRand48Parameters = true,
       .ObjectCount = 3},
      "erand48 nrand48 jrand48");
  Add({Textual, "r"}, "atoi atol atoll atof strcasecmp strncasecmp strcoll");
  Add({.Is = Textual, .MayTrap = true},
      "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct "
      "isspace isupper isxdigit tolower toupper");
  Add({Textual, "re-"}, "strtol strtoll strtoul strtoull strtod strtof strtold "
                        "strtoimax strtoumax");
  Add({Textual, "sf"}, "sprintf");
  Add({Textual, "blf"}, "snprintf");
  Add({Textual, "rg"}, "sscanf");
  Add({Pure}, "va_start va_end");
  Add({.Is = Textual, .Arguments = "sr-", .TakesArgumentList = true},
      "vsprintf");
  Add({.Is = Textual, .Arguments = "blr-", .TakesArgumentList = true},
      "vsnprintf");
  Add({.Is = Output, .Arguments = "r-", .TakesArgumentList = true}, "vprintf");
  Add({.Is = Output, .Arguments = "-r-", .TakesArgumentList = true},
      "vfprintf");
  Add({LibraryFunction::Kind::Table},
      "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc");
  Add({Allocate}, "malloc calloc aligned_alloc alloca memalign valloc");
  Add({Allocate, "a-"}, "posix_memalign");
  Add({Allocate, "r"}, "strdup strndup");
  Add({Release}, "free realloc reallocarray");
  Add({Sort, "Unn-"}, "qsort");
  Add({Sort, "--nn-"}, "bsearch");
  Add({Output, "f"}, "printf");
  Add({Output, "-f"}, "fprintf");
  Add({Output, "r-"}, "puts fputs");
  Add({Output}, "putchar putc fputc fflush");
  Add({Output, "Rnn-"}, "fwrite");
  Add({Exit}, "exit");
  Add({Abort, "r"}, "abort __assert_fail");
  Add({Ordered},
      "rand srand random srandom drand48 lrand48 mrand48 srand48 "
      "clock getchar getc fgetc ungetc fclose feof ferror rewind fseek ftell "
      "getpid pthread_self omp_get_wtime");
  Add({.Is = Ordered, .Arguments = "r", .ReportsError = true},
      "__errno_location strerror perror");
  Add({Ordered, "r"}, "fopen remove getenv");
  Add({Ordered, "g"}, "scanf");
  Add({Ordered, "-g"}, "fscanf");
  Add({Ordered, "Un-"}, "fgets");
  Add({Ordered, "Unn-"}, "fread");
  Add({Ordered, "m"}, "time gettimeofday clock_gettime timespec_get getrusage");
  return Table;
}
} // namespace

std::string_view libraryName(const Function &F) {
  llvm::StringRef Name = F.Name;
  Name.consume_front("__builtin_");
  return F.FromLibrary && !F.Body ? Name : "";
}

std::optional<LibraryFunction> describeLibrary(const Function &F) {
  static const llvm::StringMap<LibraryFunction> Known = makeTable();
  auto Found = Known.find(libraryName(F));
  return F.IsStandard && Found != Known.end() ? std::optional(Found->second)
                                              : std::nullopt;
}

bool isMathFunction(const Function &F, std::string_view Name) {
  llvm::StringRef Suffix = libraryName(F);
  return F.IsStandard && Suffix.consume_front(Name) &&
         llvm::is_contained(PrecisionSuffixes, Suffix);
}

} // namespace adppg

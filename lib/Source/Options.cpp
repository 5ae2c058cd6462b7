#include "Options.h"

#include "clang/Driver/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"

using namespace llvm;
using namespace clang::driver::options;

namespace adppg {
namespace {

// In these lists a `*` matches any text, and `-fNAME` and `-mNAME` also match
// `-fno-NAME` and `-mno-NAME`.

/// Options that Clang implements as gcc does.
constexpr StringRef ClangOptionPatterns =
    "-D* -U* -Xclang --sysroot* -nostdinc -trigraphs -pthread --embed-dir=* "
    "-m64 -fsigned-char -funsigned-char -fshort-enums "
    "-fshort-wchar -fms-extensions -fgnu89-inline -fcommon -fasm "
    "-ffreestanding -fbuiltin -fno-builtin-* -fstrict-aliasing -ffast-math "
    "-fmath-errno -frounding-math -ffp-contract=* -fmacro-prefix-map=* "
    "-ffile-prefix-map=* -fcolor-diagnostics -fdiagnostics-color "
    "-fdiagnostics-color=* -fcaret-diagnostics";

/// Options after which signed or pointer arithmetic wraps.
constexpr StringRef WrappingOptions[] = {"-fwrapv", "-fwrapv-pointer",
                                         "-fno-strict-overflow"};

constexpr StringRef HarmlessOptionPatterns =
    // The driver. The language standard is read from the predefined macros.
    "-O* --optimize* -g* --debug* -W* -w -pedantic* --pedantic* -std=* --std* "
    "-ansi --ansi -pipe -p -pg --param* --coverage -coverage -B* -Q* -C -CC -P "
    "-d* -aux-info -no-canonical-prefixes -time* -Xassembler -static* -pie "
    "-no-pie -pthreads -stdlib=* -rtlib=* --gcc-* -specs=*/redhat-* "
    "-specs=*pie-*.specs -nodefaultlibs -nolibc -shared-libgcc -symbolic "
    // Options of C++, which a C compiler ignores.
    "-frtti -fthreadsafe-statics -nostdinc++ "
    // The defaults of options that change the meaning.
    "-fno-wrapv -fno-wrapv-pointer -fstrict-overflow -fno-trapv -fhosted "
    "-fno-pack-struct -fno-single-precision-constant -fno-unsigned-bitfields "
    "-mno-ms-bitfields -fsigned-bitfields -fexec-charset=UTF-8 "
    "-fexec-charset=utf-8 -finput-charset=UTF-8 -finput-charset=utf-8 "
    "-mabi=sysv -mabi=lp64 -mlittle-endian -m128bit-long-double "
    "-mlong-double-80 -mhard-float "
    // Which programs are accepted, and diagnostics.
    "-fpermissive -fdollars-in-identifiers -fextended-identifiers "
    "-flax-vector-conversions -fdiagnostics-* -fmessage-length=* "
    "-fmax-errors=* -ferror-limit=* -fshow-* -ftabstop=* -fanalyzer* "
    "-ftrack-macro-expansion* -fopt-info* -fsave-optimization-record -fdump-* "
    "-ftime-* -fmem-report -fstack-usage -fcallgraph-info* -fverbose-asm "
    "-fpch-* -fworking-directory -fcanon* -fmax-include-depth=* -fchecking* "
    // Debug information, instrumentation and hardening.
    "-fdebug-* -fdwarf2-cfi-asm -feliminate-unused-* -fvar-tracking* "
    "-fstandalone-debug -femit-* -frecord-* -fident -frandom-seed* -fprofile* "
    "-fauto-profile* -fbranch-* -ftest-coverage -fcondition-coverage "
    "-fpath-coverage* -fcoverage-* -fsanitize* -fstack-protector* "
    "-fstack-clash-protection -fstack-check* -fstack-reuse=* -fcf-protection* "
    "-fharden* -fzero-* -ftrivial-auto-var-init=* -fstrict-flex-arrays* "
    "-fpatchable-function-entry=* "
    // Linkage and unwinding.
    "-fPIC -fpic -fPIE -fpie -fplt -fvisibility* -fsemantic-interposition "
    "-ffunction-sections -fdata-sections -ftls-model=* -flto* "
    "-ffat-lto-objects -fuse-* -fwhole-program -fkeep-* -fexceptions "
    "-fnon-call-exceptions -funwind-tables -fasynchronous-unwind-tables "
    "-fomit-frame-pointer -fopenmp -fopenmp=* -fopenmp-simd -fgnu-unique "
    // Floating-point code generation, which C and C++ share. Excess precision
    // is detected from __FLT_EVAL_METHOD__.
    "-fassociative-math -freciprocal-math -ffinite-math-only -fsigned-zeros "
    "-funsafe-math-optimizations -ftrapping-math -fsignaling-nans -fcx-* "
    "-ffloat-store -ffp-int-builtin-inexact -fexcess-precision=* -mfpmath=* "
    "-mrecip* -mieee-fp -mveclibabi=* -fveclib=* "
    // Optimization passes.
    "-faggressive-loop-optimizations -falign-* -fallocation-dce -fauto-inc-dec "
    "-fbit-tests -fcaller-saves -fcode-hoisting -fcombine-stack-adjustments "
    "-fcompare-elim -fconserve-stack -fcprop-registers -fcrossjumping -fcse-* "
    "-fdce -fdse -fdefer-pop -fdelete-* -fdevirtualize* -fearly-inlining "
    "-fexpensive-optimizations -ffinite-loops -fforward-propagate "
    "-ffunction-cse -fgcse* -fgraphite* -fguess-branch-probability "
    "-fhoist-adjacent-loads -fif-conversion* -findirect-inlining -finline* "
    "-fipa-* -fira-* -fisolate-* -fivopts -fjump-tables -flifetime-dse* "
    "-flive-range-shrinkage -floop-* -flra-remat -fmalloc-dce* -fmerge-* "
    "-fmodulo-sched* -fmove-loop-* -foptimize-* -fpartial-inlining "
    "-fpeel-loops -fpeephole* -fpredictive-commoning -fprefetch-loop-arrays "
    "-fprintf-return-value -free -frename-registers -freorder-* -frerun-* "
    "-fsched* -fsel* -fsection-anchors -fshrink-wrap* -fsimd-cost-model=* "
    "-fslp-vectorize -fsplit-ivs-in-unroller -fsplit-loops -fsplit-paths "
    "-fsplit-wide-types* -fssa-* -fstdarg-opt -fstore-merging "
    "-fstrength-reduce -fthread-jumps -ftoplevel-reorder -ftracer -ftree-* "
    "-funit-at-a-time -funroll-* -funsafe-loop-optimizations -funswitch-loops "
    "-fvariable-expansion-in-unroller -fvect* -fversion-loops-for-strides "
    "-fvpt -fweb "
    // Instruction selection. Clang's x86 extensions are harmless too.
    "-march=* -mtune* -mcpu=* -mavx* -mamx-* -mapx* -msse2avx -msse4* -m3dnow* "
    "-mabm -mhle -mmwait -mmovrs -mprefer-* -mcmodel=* -mred-zone -masm=* "
    "-momit-leaf-frame-pointer -mtls-* -mstackrealign -mstack-protector-* "
    "-mindirect-branch* -mfunction-return=* -mharden-sls=* -mfentry* "
    "-mrecord-mcount -mnop-mcount -mbranch-* -moutline-atomics -mfix-* "
    "-msve-vector-bits=scalable -minline-* -mstringop-strategy=* -mmove-max=* "
    "-mstore-max=* -mmemcpy-strategy=* -mmemset-strategy=* -mgather -mscatter "
    "-malign-stringops -maccumulate-outgoing-args -mvzeroupper -mstv "
    "-m8bit-idiv -mdirect-extern-access -mlarge-data-threshold=* "
    "-munroll-only-small-loops";

bool matchesPattern(StringRef Option, StringRef Pattern) {
  if (!Pattern.contains('*'))
    return Option == Pattern;
  auto [Prefix, Rest] = Pattern.split('*');
  if (!Option.consume_front(Prefix))
    return false;
  for (size_t Index = 0; Index <= Option.size(); ++Index)
    if (matchesPattern(Option.drop_front(Index), Rest))
      return true;
  return false;
}

bool matchesAnyPattern(StringRef Option, StringRef Patterns) {
  std::string Positive = Option.str();
  if (Option.starts_with("-fno-") || Option.starts_with("-mno-"))
    Positive.erase(2, 3);
  return any_of(split(Patterns, ' '), [&](StringRef Pattern) {
    return matchesPattern(Option, Pattern) || matchesPattern(Positive, Pattern);
  });
}

/// Calls \p Visit with each option and the words that spell it.
void forEachOption(
    ArrayRef<std::string> Arguments,
    function_ref<void(const opt::Arg &, ArrayRef<std::string>)> Visit) {
  std::vector<const char *> Words;
  for (const std::string &Word : Arguments)
    Words.push_back(Word.c_str());
  const opt::InputArgList List(Words.data(), Words.data() + Words.size());
  for (unsigned Next = 0; Next < Words.size();) {
    const unsigned First = Next;
    if (const std::unique_ptr<opt::Arg> Parsed =
            clang::driver::getDriverOptTable().ParseOneArg(
                List, Next, opt::Visibility(ClangOption)))
      Visit(*Parsed, Arguments.slice(First, Next - First));
  }
}

bool namesHeaders(const opt::Option &Option) {
  return Option.matches(OPT_I_Group) || Option.matches(OPT_clang_i_Group);
}

void selectForClang(const opt::Arg &Parsed, ArrayRef<std::string> Words,
                    ClassifiedOptions &Result) {
  const opt::Option &Option = Parsed.getOption();
  const std::string &Name = Words.front();
  // Assuming that arithmetic wraps is valid even if a later option revokes it.
  if (is_contained(WrappingOptions, Name))
    Result.ForClang.emplace_back("-fwrapv");
  else if (namesHeaders(Option) || Option.matches(OPT_D) ||
           Option.matches(OPT_U) ||
           matchesAnyPattern(Name, ClangOptionPatterns)) {
    if (!Option.matches(OPT_UNKNOWN))
      append_range(Result.ForClang, Words);
  } else if (!Option.matches(OPT_INPUT) && !isHarmlessOption(Name) &&
             !Result.Unsupported) {
    Result.Unsupported = Name;
  }
}

} // namespace

bool isX86FeatureOption(const std::string &Option) {
  bool IsFeature = false;
  forEachOption({Option}, [&](const opt::Arg &Parsed, ArrayRef<std::string>) {
    IsFeature = Parsed.getOption().matches(OPT_m_x86_Features_Group);
  });
  return IsFeature;
}

bool isHarmlessOption(StringRef Option) {
  // The pattern of the default, -fsigned-bitfields, also matches its negation.
  return Option != "-fno-signed-bitfields" &&
         (matchesAnyPattern(Option, HarmlessOptionPatterns) ||
          isX86FeatureOption(Option.str()));
}

ClassifiedOptions classifyOptions(ArrayRef<std::string> Arguments) {
  ClassifiedOptions Result;
  std::vector<std::string> PreprocessorWords;
  forEachOption(
      Arguments, [&](const opt::Arg &Parsed, ArrayRef<std::string> Words) {
        const opt::Option &Option = Parsed.getOption();
        if (Option.matches(OPT_Wp_COMMA) || Option.matches(OPT_Xpreprocessor))
          append_range(PreprocessorWords, Parsed.getValues());
        else
          selectForClang(Parsed, Words, Result);
        if (Option.matches(OPT_Xclang) || Option.matches(OPT_W_Joined))
          return;
        append_range(Result.ForPreprocessing, Words);
        if (Option.matches(OPT_isysroot) ||
            !(namesHeaders(Option) || Option.matches(OPT_Wp_COMMA) ||
              Option.matches(OPT_Xpreprocessor)))
          append_range(Result.ForQuery, Words);
      });
  // gcc passes these to its compiler proper, whatever their kind.
  forEachOption(PreprocessorWords,
                [&](const opt::Arg &Parsed, ArrayRef<std::string> Words) {
                  selectForClang(Parsed, Words, Result);
                  if (!namesHeaders(Parsed.getOption()))
                    for (const std::string &Word : Words)
                      append_values(Result.ForQuery, "-Xpreprocessor", Word);
                });
  return Result;
}

bool recordsLineNumbers(ArrayRef<std::string> Arguments) {
  return any_of(Arguments, [](StringRef Option) {
    return matchesAnyPattern(Option, "-g* *-coverage");
  });
}

} // namespace adppg

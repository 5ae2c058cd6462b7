// The C program as plain data: what the analysis needs, and no Clang types.
#ifndef ADPPG_PROGRAM_PROGRAM_H
#define ADPPG_PROGRAM_PROGRAM_H

#include "adppg/Source/Position.h"

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace adppg {

struct Expr;
struct Function;
struct Stmt;

/// A C type without typedefs. Equal types are one object, except that each
/// variable-length array declarator has its own.
struct Type {
  enum class Kind : uint8_t {
    Void,
    Bool,
    Integer, ///< Enumerations too.
    Floating,
    Complex,
    Pointer,
    Array,
    Record,
    Function,
    Other, ///< Vectors and the like: a value of Size bytes.
  };
  Kind Is = Kind::Void;
  int64_t Size = 0; ///< In bytes; 0 if incomplete or variable.
  bool Signed = false;
  bool WrapsOnOverflow = false; ///< Signed, under -fwrapv.
  bool IsUnion = false;
  bool Const = false;        ///< For an array, whether its elements are.
  bool Volatile = false;     ///< Also _Atomic, and records with such members.
  bool HoldsPointer = false; ///< Is one, or has one among its bytes.
  bool IsFile = false;       ///< The C library's FILE.
  const Type *Element = nullptr; ///< Of a pointer, array or complex type.
  const Expr *Length = nullptr;  ///< Of a variable-length array only.
  /// C++ for an arithmetic type without qualifiers, such as "unsigned long";
  /// an enumeration gives its integer type. Empty for other types.
  std::string Spelling;
  /// Of a function type, as C spells it. It is the same in every file.
  std::string Signature;

  bool isInteger() const { return Is == Kind::Integer || Is == Kind::Bool; }
  bool isPointer() const { return Is == Kind::Pointer; }
  bool isArray() const { return Is == Kind::Array; }
  bool isAggregate() const { return isArray() || Is == Kind::Record; }
};

/// One object for all declarations of a variable.
struct Variable {
  enum class Storage : uint8_t { Automatic, Static, ThreadLocal };
  std::string Name;
  const Type *Of = nullptr; ///< Array parameters are pointers.
  Storage Stored = Storage::Automatic;
  bool External = false;       ///< Other files can name it.
  bool InSystemHeader = false; ///< Such as stdout or optarg.
  bool HasCleanup = false;     ///< __attribute__((cleanup)).
  /// By an alias attribute or an assembler label, it may be another variable.
  bool MayBeAlias = false;
  /// Whether Of tells its whole type: no enumeration or restrict is lost.
  bool HasPlainType = true;
  const Function *Owner = nullptr; ///< Null at file scope and for externs.
  const Expr *Initial = nullptr;
  Position Declared; ///< Its name in the first declaration.
  unsigned Id = 0;   ///< Its place in Program::Variables.
  std::string File;  ///< The source that it was linked in from, if any.
  /// The struct whose member this scalar replaces in one loop, if any.
  const Variable *Aggregate = nullptr;
};

enum class Operator : uint8_t {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  Negate,
  Complement,
  Not,
};

/// Parentheses, unary plus, _Generic and __extension__ leave no node. Every
/// conversion and every read of an lvalue is explicit.
struct Expr {
  enum class Kind : uint8_t {
    Integer,  ///< A whole integer constant expression or null pointer: Value.
    Floating, ///< A floating or imaginary literal; Name encodes its value.
    String,   ///< An lvalue of array type: a literal, or __func__.
    Variable, ///< An lvalue: Var.
    Function, ///< The address of Callee.
    Load,     ///< The value of the lvalue Operands[0].
    Address,  ///< Of the lvalue Operands[0], by & or by array decay.
    Dereference, ///< An lvalue: *Operands[0]. p[i] is *(p + i).
    /// Of Operands[0], a record or complex lvalue or value; p->m is (*p).m. It
    /// is Bytes bytes at offset Value; a bit-field gives the bytes it touches.
    Member,
    /// Operands[0] as another type, void included. Any more operands are the
    /// variable lengths that the cast evaluates.
    Convert,
    Unary,
    /// In pointer +/- integer the pointer is Operands[0], and the integer is
    /// unscaled and keeps its type.
    Binary,
    Conditional, ///< Three operands; GNU a ?: b has two.
    /// Operands[0] = Operands[1], or with Op the compound form, computed in
    /// type Computed. ++ and -- add or subtract an Integer 1.
    Assign,
    Call,         ///< Of Callee with Operands; without Callee, of Operands[0].
    Initializers, ///< A braced list: its values; it may omit constants.
    CompoundLiteral, ///< An lvalue initialised from Operands[0].
    VariableSize,    ///< sizeof the variable-length type Computed.
    Statements,      ///< GNU ({ Body }).
    Opaque,          ///< Atomics, va_arg, &&label: Name says which. Any effect.
  };
  Kind Is = Kind::Opaque;
  Operator Op = Operator::None;
  bool YieldsOld = false; ///< Postfix ++ or --.
  bool BitField = false;
  const Type *Of = nullptr;
  const Type *Computed = nullptr;
  int64_t Value = 0; ///< A 64-bit unsigned constant keeps its bits.
  int64_t Bytes = 0;
  const Variable *Var = nullptr;
  const Function *Callee = nullptr;
  const Stmt *Body = nullptr;
  std::vector<const Expr *> Operands;
  /// Where each operand of Initializers goes, in bytes; negative if unknown.
  std::vector<int64_t> Offsets;
  std::string Name; ///< Of a Member or Opaque; the contents of a narrow String.
  TokenRange Range; ///< Without enclosing parentheses.
};

struct Stmt {
  enum class Kind : uint8_t {
    Empty,
    Expression, ///< Value.
    /// Of Declared, initialised in order. Bounds holds the variable lengths
    /// that it evaluates, those of typedefs too.
    Declaration,
    Compound, ///< Children.
    If,       ///< On Value: Body, and Else if there is one.
    For,      ///< Init, Value and Step may each be null.
    While,
    Do,
    Switch,   ///< On Value.
    Case,     ///< A case or default label on Body; Name is "default" for that.
    Label,    ///< Name, on Body.
    Goto,     ///< To Target.
    Break,    ///< Out of Target.
    Continue, ///< Of Target.
    Return,   ///< Value may be null.
    /// asm, computed goto or an OpenMP construct: Name says which. Its
    /// expressions are Operands and its statements Children. Any effect.
    Opaque,
  };
  Kind Is = Kind::Empty;
  const Expr *Value = nullptr;
  const Expr *Step = nullptr;
  const Stmt *Init = nullptr;
  const Stmt *Body = nullptr;
  const Stmt *Else = nullptr;
  const Stmt *Target = nullptr;
  const Stmt *Parent = nullptr; ///< Null for a function's body.
  std::vector<const Stmt *> Children;
  std::vector<const Variable *> Declared;
  std::vector<const Type *> Bounds;
  std::vector<const Expr *> Operands;
  std::string Name;
  TokenRange Range; ///< With its closing semicolon.
  /// Of a For or While: from the keyword to the closing parenthesis.
  TokenRange Header;

  bool isLoop() const {
    return Is == Kind::For || Is == Kind::While || Is == Kind::Do;
  }
};

/// One object for all declarations of a function.
struct Function {
  std::string Name; ///< __builtin_sqrt and the like keep their prefix.
  std::vector<const Variable *> Parameters; ///< Of a definition only.
  const Stmt *Body = nullptr; ///< Null if it is in no file, or a system header.
  bool External = false;
  /// Declared in a system header, or a builtin that the file does not define.
  bool FromLibrary = false;
  /// A builtin, or declared in a header of the C library itself.
  bool IsStandard = false;
  bool Variadic = false;
  bool Const = false, Pure = false; ///< By attribute.
  bool ReturnsTwice = false;        ///< Such as setjmp, getcontext and vfork.
  bool Weak = false;                ///< Another definition may replace it.
  /// A C99 inline definition: calls may go to an external one instead.
  bool IsInlineOnly = false;
  bool InOtherFile = false;  ///< Its body was linked in.
  bool RunsByItself = false; ///< A constructor, destructor or cleanup.
  Position Declared;

  /// Whether its result depends on its arguments alone. Outside libraries,
  /// functions that are declared const often read tables that the program
  /// fills.
  bool readsNoMemory() const { return Const && FromLibrary; }
};

/// How a loop's iterations are dealt to the ranks.
struct Policy {
  enum class Kind : uint8_t {
    Block,
    Cyclic,
    SelfScheduled,
    Chunked,
    Guided,
    Factoring,
    Trapezoid,
  };
  Kind Is = Kind::Block;
  bool Stated = false;
  /// C++ expressions without side effects, valid where the block starts.
  std::vector<std::string> Arguments;
};

/// One `name(offset, ...)` of a DISTANCE directive.
struct Distance {
  const Variable *Array = nullptr;
  std::vector<int64_t> Offsets;
  Position Where;
};

/// The statements that one DOALL directive covers.
struct Block {
  const Function *In = nullptr;
  std::vector<const Stmt *> Statements; ///< Consecutive; may be none.
  Policy Partition;
  std::vector<Distance> Distances;
  Position Begin, End; ///< The directives; the same for `#pragma DOALL`.
  /// C++ like the partition's. Unless it is empty or true, nothing is split.
  std::string Condition;
};

/// An OpenMP directive, as far as it says what threads would share.
struct OpenMpConstruct {
  std::string Name; ///< Such as "omp parallel for".
  Position Where;
  const Stmt *Covers = nullptr; ///< Null if it stands alone.
  bool StartsThreads = false;
  bool IsExclusive = false; ///< One thread at a time runs it.
  /// The variables of which each thread would have a copy.
  std::vector<const Variable *> Own;
  /// If it became a block, the loops that it shares out, outermost first.
  std::vector<const Stmt *> Loops;
};

/// One translation unit. It owns every node, and their addresses are stable.
struct Program {
  std::deque<Type> Types;
  std::deque<Variable> Variables;
  std::deque<Expr> Exprs;
  std::deque<Stmt> Stmts;
  std::deque<Function> Functions;
  std::vector<Block> Blocks; ///< In the order of their directives; may nest.
  std::vector<OpenMpConstruct> OpenMp; ///< If those directives were read.
  bool AsksThreadNumber = false;       ///< Of OpenMP, which answers 0.
};

} // namespace adppg

#endif

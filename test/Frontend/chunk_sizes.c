// RUN: not adppg-cc --emit -Xclang -verify %s 2>&1 | count 0

#define NONE (4 - 4)
#define SNEAK _Pragma("pack(1)") 2
enum { Below = -2 };
struct sizes { int rows; } all;
int chunk(int);

void f(int n, double x) {
#pragma DOALL P=CYC(NONE) // expected-error {{chunk size must be positive, but is 0}}
  ;
#pragma DOALL P=TSS(8, Below) // expected-error {{chunk size must be positive, but is -2}}
  ;
#pragma DOALL P=CYC(~0UL) // expected-error {{chunk size 18446744073709551615 is too large}}
  ;
#pragma DOALL P=CYC(1 / 0) // expected-error {{chunk size has no defined value}}
  ;
#pragma DOALL P=CSS(x) // expected-error {{chunk size must be an integer, not 'double'}}
  ;
#pragma DOALL P=CSS(all.columns) // expected-error {{no member named 'columns'}}
  ;

  // Names must be in scope where the block starts.
  { int gone = 1; }
#pragma DOALL P=CSS(gone) // expected-error {{use of undeclared identifier 'gone'}}
  ;
#pragma DOALL P=CSS(i) // expected-error {{use of undeclared identifier 'i'}}
  for (int i = 0; i < n; ++i)
    ;
#pragma DOALL P=CSS(later) // expected-error {{use of undeclared identifier 'later'}}
  ;
#pragma DOALL P=CSS(implicit(2)) // expected-error {{use of undeclared identifier 'implicit'}}
  ;

  // The C compiler never runs a directive, so it may do nothing but give a value.
#pragma DOALL P=CSS(n++) // expected-error {{chunk size must not have a side effect}}
  ;
#pragma DOALL P=CSS(1; chunk(1)) // expected-error {{without statements or braces}}
  ;
#pragma DOALL P=CSS(({ chunk(1); })) // expected-error {{without statements or braces}}
  ;
#pragma DOALL P=CSS(n n) // expected-error {{expected one expression}}
  ;
#pragma DOALL P=CSS(chunk(n)) // expected-warning {{chunk size is treated as 1: this call may have a side effect}}
  ;
  /* DOALL_BEGIN P=CSS(SNEAK) */ // expected-error {{use of undeclared identifier 'pack'}}
  /* DOALL_END */
}

int later;

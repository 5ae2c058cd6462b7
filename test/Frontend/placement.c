// RUN: not adppg-cc --emit -Xclang -verify %s 2>&1 | count 0

/* DOALL_END */ // expected-error {{DOALL_END without a DOALL_BEGIN}}

/* DOALL_BEGIN */ // expected-error {{DOALL_BEGIN cannot appear outside a function}}
int a;
/* DOALL_END */

#pragma DOALL // expected-error {{DOALL cannot appear outside a function}}
void inside_expressions(int n) {
  a = 1 +
#pragma DOALL // expected-error {{DOALL cannot appear inside an expression or a statement's header}}
      n;
  for (int i = 0; /* DOALL_BEGIN */ i < n; ++i) // expected-error {{DOALL_BEGIN cannot appear inside}}
    ;
  /* DOALL_END */
}

void no_statement(void) {
  /* DOALL_BEGIN */
#pragma DOALL // expected-error {{expected a statement after DOALL}}
  /* DOALL_END */
  a++;
#pragma DOALL // expected-error {{expected a statement after DOALL}}
}

void ends_further_in(int n) {
  /* DOALL_BEGIN */ // expected-note {{the block begins here}}
  while (n--) {
    /* DOALL_END */ // expected-error {{DOALL_END is not in the scope of its DOALL_BEGIN}}
  }
}

void ends_further_out(int n) {
  while (n--)
    /* DOALL_BEGIN */ // expected-note {{the block begins here}}
    a++;
  a++;
  /* DOALL_END */ // expected-error {{not in the scope}}

  /* DOALL_BEGIN */ // expected-note {{the block begins here}}
  if (n)
    a++;
  /* DOALL_END */ // expected-error {{not in the scope}}
  else
    a--;
}

void begins(void) {
  /* DOALL_BEGIN */ // expected-note {{the block begins here}}
}
void ends(void) {
  /* DOALL_END */ // expected-error {{not in the scope}}
}

void never_closed(void) {
  /* DOALL_BEGIN */ // expected-error {{DOALL_BEGIN is never closed by a DOALL_END}}
}

void inner_never_closed(int n) {
  /* DOALL_BEGIN */
  while (n--) {
    /* DOALL_BEGIN */ // expected-error {{never closed}}
  }
  /* DOALL_END */
}

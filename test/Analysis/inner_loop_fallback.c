// A marked loop is not silently replaced by an inner one.
// RUN: adppg-cc --emit -Xclang -verify %s -o %t.cpp
#include <signal.h>

int report_progress(int);
static volatile sig_atomic_t is_interrupted;
// The rows are too large for a staged loop to copy.
double image[100][4096], previous[100];

static void handle_signal(int number) { is_interrupted = number; }

void process_rows(int n) {
  signal(SIGINT, handle_signal);
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{it reads volatile or atomic memory}}
    if (is_interrupted)         // expected-note {{here}}
      continue;
    for (int j = 0; j < n; ++j) // expected-note {{this inner loop is parallelized instead}}
      image[i][j] = i + j;
  }

#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{it calls 'report_progress'}}
    report_progress(i);         // expected-note {{here}}
    for (int j = 0; j < 3; ++j) // expected-note {{inner loop runs sequentially: it has too little work}}
      image[i][j] = 0;
  }

  // A loop over time steps is sequential, whatever it calls.
#pragma DOALL
  for (int step = 0; step < n; ++step) {
    report_progress(step);
    for (int j = 0; j < n; ++j)
      previous[j] = previous[j] / 2 + 1;
  }
}

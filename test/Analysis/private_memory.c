// Values are followed through an iteration's own memory, and error handlers do
// not keep a loop sequential.
// RUN: adppg-cc --emit -Xclang -verify --dump=effects %s -o %t.cpp 2>&1 | FileCheck %s
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job { double *output; int begin, end; };

static void get_bounds(int block, int *begin, int *end) {
  *begin = 4 * block;
  *end = *begin + 4;
}

static void *allocate_or_exit(size_t size) {
  void *block = malloc(size);
  if (!block) {
    fprintf(stderr, "malloc: %s\n", strerror(errno));
    exit(1);
  }
  return block;
}

void fill_blocks(int n, double *output) {
#pragma DOALL
  for (int i = 0; i < n; ++i) {
    struct job *job = allocate_or_exit(sizeof *job);
    *job = (struct job){output};
    get_bounds(i, &job->begin, &job->end);
    // CHECK: write job->output[k]: base output, offset k * 8, size 8
    for (int k = job->begin; k < job->end; ++k)
      job->output[k] = 0;
    free(job);
  }

#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{it calls 'perror'}}
    if (output[i] < 0)
      perror("output"); // expected-note {{here}}
}

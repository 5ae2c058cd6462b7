// Subscripts and pointers that pass through an iteration's own structs, arrays
// and blocks. In the later loops a stale value would hide a dependence.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 40, WIDTH = 6 };
struct job { const long *input; long *output; int begin, end; };
struct view { int length; long *data; };
struct vector { int *items; int length, capacity; };

static long input[COUNT * WIDTH], output[COUNT * WIDTH];

static void run_job(const struct job *job) {
  for (int k = job->begin; k < job->end; k++)
    job->output[k] = 2 * job->input[k];
}
static struct view get_row(struct view matrix, int row) {
  matrix.data += row * WIDTH;
  matrix.length = WIDTH;
  return matrix;
}
static void append_item(struct vector *vector, int item) {
  if (vector->length == vector->capacity) {
    vector->capacity = 2 * vector->capacity + 1;
    vector->items = realloc(vector->items, vector->capacity * sizeof(int));
  }
  vector->items[vector->length++] = item;
}
static void format_text(char *text, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
}
static void clear_recursively(int *value, int depth) {
  if (depth > 0)
    clear_recursively(value, depth - 1);
  else
    *value = 0;
}
static void print_output(void) {
  long checksum = 0;
  for (int k = 0; k < COUNT * WIDTH; k++)
    checksum = checksum * 31 % 1000003 + output[k];
  printf("%ld\n", checksum);
}

static void run_independent_loops(struct view matrix) {
  static struct vector divisors[COUNT];
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct job job = {input, output, i * WIDTH, (i + 1) * WIDTH};
    run_job(&job);
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct view row = get_row(matrix, i);
    for (int k = 0; k < row.length; k++)
      row.data[k] = row.data[k] * 3 % 17;
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct vector found = {0};
    for (int divisor = 1; divisor <= i; divisor++)
      if (i % divisor == 0)
        append_item(&found, divisor);
    divisors[i] = found;
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    unsigned char bytes[sizeof i];
    char text[16];
    memcpy(bytes, &i, sizeof i);
    format_text(text, sizeof text, "%d", bytes[0] + divisors[i].length);
    output[i] += atoi(text);
  }
  print_output();
}

static void run_dependent_loops(int zero) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct job job = {.begin = i};
    for (int k = 0; k < 2; k++) {
      output[job.begin] = output[job.begin] * 5 % 101 + i;
      job.begin = 0;
    }
  }
  print_output();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int indices[2] = {i, i};
    indices[zero] = 0;
    output[indices[0]] = output[indices[0]] * 5 % 101 + i;
  }
  print_output();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int index = i;
    clear_recursively(&index, 2);
    output[index] = output[index] * 5 % 101 + i;
  }
  print_output();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct view view = {1, output + i};
    for (int k = 0; k < WIDTH; k++)
      if (input[k] >= 3) {
        view.data = output;
        break;
      }
    *view.data = *view.data * 5 % 101 + i;
  }
  print_output();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct view view = {i, output};
    memset(&view.length, 0, sizeof view.length);
    output[view.length] = output[view.length] * 5 % 101 + i;
  }
  print_output();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int *index = &i;
    output[i] += 1;
    *index += 2;
  }
  print_output();
}

int main(int argc, char **argv) {
  (void)argv;
  for (int k = 0; k < COUNT * WIDTH; k++)
    input[k] = k % 11;
  run_independent_loops((struct view){COUNT * WIDTH, output});
  run_dependent_loops(argc - 1);
  return 0;
}

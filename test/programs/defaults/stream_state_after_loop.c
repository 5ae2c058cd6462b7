// Output in a loop leaves each kind of stream, and errno, as the sequential
// program does.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { COUNT = 40000 };

static int callback_count;

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

static void log_long_sequences(FILE *stream) {
#pragma DOALL
  for (int i = 1; i < COUNT; i++)
    if (count_steps(i) > 280)
      fprintf(stream, "%d\n", i);
}

static ssize_t count_callback(void *cookie, const char *text, size_t size) {
  (void)cookie, (void)text;
  callback_count++;
  return size;
}

int main(void) {
  FILE *full = fopen("/dev/full", "w");
  setvbuf(full, NULL, _IONBF, 0);
  errno = 0;
  log_long_sequences(full);
  int has_no_space = errno == ENOSPC;
  printf("ENOSPC %d, ferror %d\n", has_no_space, ferror(full) != 0);

  FILE *counted = fopencookie(NULL, "w", (cookie_io_functions_t){.write = count_callback});
  setvbuf(counted, NULL, _IONBF, 0);
  log_long_sequences(counted);
  printf("%d callbacks\n", callback_count);

  static char text[4096];
  FILE *memory = fmemopen(text, sizeof text, "w");
  setvbuf(memory, NULL, _IONBF, 0);
  log_long_sequences(memory);
  printf("%zu bytes in memory\n", strlen(text));

  FILE *wide = fopen("wide.txt", "w");
  fputws(L"wide\n", wide);
  log_long_sequences(wide);
  fclose(wide);

  FILE *writer = fopen("flushed.txt", "w");
#pragma DOALL
  for (int i = 1; i < COUNT; i++) {
    if (count_steps(i) > 280)
      fprintf(writer, "%d\n", i);
    if (i == 35000)
      fflush(writer);
  }
  FILE *reader = fopen("flushed.txt", "r");
  fseek(reader, 0, SEEK_END);
  printf("%ld bytes flushed\n", ftell(reader));
  return 0;
}

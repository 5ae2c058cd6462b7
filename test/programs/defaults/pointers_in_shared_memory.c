// EXPECT: parallel
// Loops that allocate, store, return, convert and free pointers, or call
// through pointers in memory.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 64, WIDTH = 20, BUCKET_COUNT = 7 };
struct node { int key, value; struct node *left, *right; };
struct row { long *cells; int length; };
struct task { long (*evaluate)(long); long result; };

static struct node *buckets[BUCKET_COUNT];
static struct task tasks[COUNT];

static struct node *insert_node(struct node *node, int key) {
  if (!node) {
    node = calloc(1, sizeof *node);
    node->key = key;
    node->value = key * key;
  } else if (key < node->key) {
    node->left = insert_node(node->left, key);
  } else {
    node->right = insert_node(node->right, key);
  }
  return node;
}

static struct node *find_in_tree(struct node *node, int key) {
  if (!node || node->key == key)
    return node;
  return find_in_tree(key < node->key ? node->left : node->right, key);
}

static struct node *find_in_table(int key) {
  for (struct node *node = buckets[key % BUCKET_COUNT]; node; node = node->right)
    if (node->key == key)
      return node;
  return NULL;
}

static long double_value(long value) { return 2 * value; }
static long negate_value(long value) { return -value; }

int main(void) {
  struct node *root = NULL;
  for (int i = 0; i < COUNT; i++) {
    root = insert_node(root, i * 37 % 101);
    buckets[i % BUCKET_COUNT] = insert_node(buckets[i % BUCKET_COUNT], i);
    tasks[i].evaluate = i % 3 ? double_value : negate_value;
  }

  struct node **matches = malloc(COUNT * sizeof *matches);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    matches[i] = find_in_tree(root, i);

  long *values = calloc(COUNT, sizeof *values);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    const struct node *in_tree = find_in_tree(root, i), *in_table = find_in_table(i / 2);
    values[i] = (in_tree ? in_tree->value : -1) + in_table->value;
  }

  struct row *rows = malloc(COUNT * sizeof *rows);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    rows[i].length = WIDTH + i;
    rows[i].cells = malloc(rows[i].length * sizeof *rows[i].cells);
    if (!rows[i].cells)
      abort();
    for (int j = 0; j < rows[i].length; j++)
      rows[i].cells[j] = values[i] + j;
  }

  const long *largest = NULL, *last_even = NULL;
  long largest_value = -1;
  int aligned_count = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    if (values[i] > largest_value) {
      largest_value = values[i];
      largest = &values[i];
    }
    if (values[i] % 2 == 0)
      last_even = &values[i];
    aligned_count += (uintptr_t)&values[i] % 16 == 0;
  }
  printf("%ld %ld %d\n", (long)(largest - values), (long)(last_even - values), aligned_count);

#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    values[i] += rows[i].cells[WIDTH - 1];
    free(rows[i].cells);
  }

#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    tasks[i].result = tasks[i].evaluate(values[i]);

  for (int i = 0; i < COUNT; i += 5)
    printf("%d %ld\n", matches[i] ? matches[i]->value : -1, tasks[i].result);
  return 0;
}

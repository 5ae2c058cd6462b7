/* Ordered appends, prefix sums and list traversals, some of which change their own inputs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 60

struct node {
    int value, result;
    char name[12];
    struct node *next;
};

static int count_steps(long n)
{
    int steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static int sum_characters(const char *text)
{
    int sum = 0;
    while (*text)
        sum += *text++;
    return sum;
}

static void update_node(struct node *node)
{
    node->result += count_steps(node->value);
    node->value++;
}

static void print_node(const struct node *node)
{
    printf("%s:%d ", node->name, count_steps(node->result + 1));
}

static void print_array(const char *name, const int *values, int count)
{
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %d", values[i]);
    putchar('\n');
}

static int filter_values(int *output, const int *input, int count)
{
    int output_count = 0;
#pragma DOALL
    for (int i = 0; i < count; i++)
        if (count_steps(input[i]) % 3)
            output[output_count++] = input[i] + 1;
    return output_count;
}

static void run_appends(void)
{
    static int values[2 * COUNT];
    for (int i = 0; i < 2 * COUNT; i++)
        values[i] = 5 + 7 * i;
    print_array("in place", values, filter_values(values, values, COUNT));
    /* The appends overwrite inputs that have been predicted. */
    print_array("ahead", values, 2 + filter_values(values + 2, values, COUNT));

    int *grown = NULL, count = 0, capacity = 0;
#pragma DOALL
    for (int n = 2; count < 30; n++) {
        int divisor = 2;
        while (divisor * divisor <= n && n % divisor)
            divisor++;
        if (divisor * divisor <= n)
            continue;
        if (count == capacity)
            grown = realloc(grown, (capacity = 2 * capacity + 1) * sizeof *grown);
        grown[count++] = n;
    }
    print_array("primes", grown, count);
    free(grown);

    count = 0;
#pragma DOALL
    for (int i = 1; i < 20; i++)
        for (int j = 1; j < i; j++)
            if (count_steps(i * j) == 15)
                values[count++] = 100 * i + j;
    print_array("pairs", values, count);
}

static void run_prefix_sums(void)
{
    int offsets[COUNT + 1] = {0}, values[COUNT];
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
        int *work = malloc((i + 1) * sizeof *work);
        for (int k = 0; k <= i; k++)
            work[k] = k * k % 7;
        int length = 0;
        for (int k = i; k >= 0; k--)
            length = (2 * length + work[k]) % 101;
        free(work);
        offsets[i + 1] = offsets[i] + length;
    }
    print_array("offsets", offsets, COUNT + 1);

    for (int i = 0; i < COUNT; i++)
        values[i] = 3 + i;
#pragma DOALL
    for (int i = 1; i < COUNT; i++)
        values[i] = values[i - 1] + count_steps(values[i]);
    print_array("in place", values, COUNT);

    double sum = 0, history[COUNT];
#pragma DOALL
    for (int i = 0; i < COUNT; i++)
        history[i] = sum = 0.9 * sum + 1.0 / (1 + count_steps(i + 1)) + count_steps(2 * i + 1);
    printf("%a %a\n", history[COUNT / 2], sum);
}

static void run_lists(void)
{
    struct node *head = NULL, *tail = NULL, *node;
    for (int i = 0; i < COUNT; i++) {
        node = calloc(1, sizeof *node);
        node->value = 3 * i + 1;
        sprintf(node->name, "n%d", i);
        node->next = head;
        head = node;
        tail = tail ? tail : node;
    }

#pragma DOALL
    for (node = head; node; node = node->next)
        node->result = sum_characters(node->name);

    node = head;
#pragma DOALL
    while (node) {
        for (int k = 0; k < node->value; k++)
            node->result = (node->result * 3 + k) % 1009;
        node = node->next;
    }

    /* A batch visits each node of a short cycle several times. */
    struct node *third = head->next->next, *fourth = third->next;
    int remaining = 40;
    third->next = head;
#pragma DOALL
    for (node = head; remaining--; node = node->next)
        update_node(node);
    third->next = fourth;

    /* The traversal inserts nodes that it then visits. */
#pragma DOALL
    for (node = head; node; node = node->next)
        if (count_steps(node->value) % 8 == 7) {
            struct node *inserted = calloc(1, sizeof *inserted);
            inserted->value = 2 * node->value;
            inserted->next = node->next;
            node->next = inserted;
        }

#pragma DOALL
    for (node = head; node; node = node->next)
        print_node(node);

    long checksum = 0;
#pragma DOALL
    while (head) {
        struct node *next = head->next;
        checksum = checksum * 3 % 1000003 + count_steps(head->value + head->result);
        free(head);
        head = next;
    }
    printf("\nchecksum %ld\n", checksum);
}

int main(void)
{
    run_appends();
    run_prefix_sums();
    run_lists();
    return 0;
}

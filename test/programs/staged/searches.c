/* Searches with an early exit. The iterations after the exit trap, hang, print or set errno. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int count_steps(long n)
{
    int steps = 0;
    for (; n != 1; steps++) /* Does not terminate for 0. */
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static int sum_quotients(int divisor)
{
    int sum = 0;
    for (int k = 1; k < 50; k++)
        sum += 1000 * k / divisor;
    return sum;
}

static double sum_logarithms(double x)
{
    double sum = 0;
    for (int k = 0; k < 20; k++)
        sum += log(x + k);
    return sum;
}

static int check_steps(int n)
{
    assert(n < 44);
    if (n == 43) {
        perror("check_steps");
        exit(3);
    }
    return count_steps(n);
}

static int find_first(int (*predicate)(long), const long *values, int count, int expected)
{
#pragma DOALL
    for (int i = 0; i < count; i++)
        if (predicate(values[i]) == expected)
            return i;
    return -1;
}

static void find_pair(int target)
{
    int i, j, product;
#pragma DOALL
    for (i = 2; i < 200; i++)
        for (j = 2; j <= i; j++) {
            product = i * j;
            if (product == target)
                goto found;
        }
    puts("no pair");
    return;
found:
    printf("%d = %d * %d\n", target, i, j);
}

static void hash_text(const char *text, unsigned *digest)
{
    for (*digest = 5381; *text; text++)
        *digest = *digest * 33 + (unsigned char)*text;
}

int main(void)
{
    long values[64];
    for (int i = 0; i < 64; i++)
        values[i] = i == 41 ? 0 : 100 + i;
    values[40] = 27;
    printf("hang after the exit: %d\n", find_first(count_steps, values, 64, 111));
    printf("exit in the first iteration: %d\n", find_first(count_steps, values, 64, 25));
    printf("no exit: %d\n", find_first(count_steps, values, 40, -1));

    int i, found = 0;
#pragma DOALL
    for (i = 37; i > -100 && !found; i--)
        found = sum_quotients(i) > 1000000;
    printf("division by zero after the exit: %d\n", i);

    /* Only the loop knows its last iteration, and every later one hangs. */
    int total = 0;
    i = 0;
#pragma DOALL
    do
        total += count_steps(i < 37 ? i + 1 : 0);
    while (++i, total < 646);
    printf("total %d after %d\n", total, i);

    errno = 0;
    double x = 40.5;
#pragma DOALL
    while (sum_logarithms(x) > 41)
        x -= 1;
    printf("x %.1f, errno %d\n", x, errno);
#pragma DOALL
    for (x = 30.5; !isnan(sum_logarithms(x)); x--) {
    }
    printf("x %.1f, domain error %d\n", x, errno == EDOM);

#pragma DOALL
    for (i = 1;; i++)
        if (check_steps(i) == 8 && i > 41)
            break;
    printf("assertion after the exit: %d\n", i);

    find_pair(97 * 89);
    find_pair(7);

    unsigned nonce = 0;
#pragma DOALL
    while (1) {
        char text[32];
        unsigned digest;
        snprintf(text, sizeof text, "block %u", nonce);
        hash_text(text, &digest);
        if (digest % 211 == 0)
            break;
        nonce++;
    }
    printf("nonce %u\n", nonce);

    srand(7);
    int draw_count = 0;
#pragma DOALL
    while (count_steps(1 + rand() % 1000) != 113)
        draw_count++;
    printf("%d draws, then %d\n", draw_count, rand());

    /* The array ends at the exit, and the pointers after it are invalid. */
    const char *words[40];
    for (i = 0; i < 40; i++)
        words[i] = i < 30 ? "alpha" : i == 30 ? "omega" : (const char *)8;
#pragma DOALL
    for (i = 0; i < 40; i++) {
        int length = 0;
        while (words[i][length] != 'g' && words[i][length])
            length++;
        if (length == 3)
            break;
    }
    printf("word %d\n", i);

    /* The sequential program does terminate in a kernel. */
#pragma DOALL
    for (i = 20; total > 0; i++) {
        total += check_steps(i);
        printf("%d\n", total);
    }
    return 0;
}

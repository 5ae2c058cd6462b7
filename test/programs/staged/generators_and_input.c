/* Loops that draw random numbers or read a record before their costly work. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 48

struct generator {
    unsigned long state;
};
struct summary {
    int steps;
    long peak;
};

static unsigned long global_state = 1;

static unsigned draw_global(void)
{
    global_state = global_state * 6364136223846793005UL + 1442695040888963407UL;
    return (unsigned)(global_state >> 50);
}

static unsigned draw_static(void)
{
    static unsigned state = 2463534242;
    state ^= state << 13;
    state ^= state >> 17;
    return (state ^= state << 5) % 5000;
}

static unsigned draw_from(struct generator *generator)
{
    generator->state = generator->state * 2862933555777941757UL + 3037000493UL;
    return (unsigned)(generator->state >> 52);
}

static struct summary summarize(long n)
{
    struct summary result = {0, n};
    for (n++; n != 1; result.steps++) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        result.peak = n > result.peak ? n : result.peak;
    }
    return result;
}

static int count_inversions(const int *values, int count)
{
    int inversions = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            inversions += values[j] > values[i];
    return inversions;
}

static int count_repeats(const char *text)
{
    int repeats = 0;
    for (int i = 0; text[i]; i++)
        repeats += strchr(text + i + 1, text[i]) != NULL;
    return repeats;
}

static int read_pair(FILE *file, int *first, int *second)
{
    return fscanf(file, "%d %d", first, second) == 2;
}

static void run_generators(struct generator *generator)
{
    long checksum = 0;
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
        const struct summary first = summarize(draw_global()), second = summarize(draw_static());
        checksum = checksum * 7 % 1000003 + first.peak - second.steps;
    }
    printf("%ld %u %u\n", checksum, draw_global(), draw_static());

#pragma DOALL
    for (int i = 0; i < COUNT; i++)
        checksum += summarize(draw_from(generator)).steps;
    printf("%ld %u\n", checksum, draw_from(generator));

    int samples[COUNT], results[COUNT], rows[COUNT][6], j;
    srand48(5);
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
        samples[i] = (int)(drand48() * 1000);
        results[i] = summarize(samples[i]).steps;
    }
    printf("%d %d %ld\n", samples[COUNT - 1], results[COUNT - 1], lrand48());

#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
        int start = rand() % 100;
        for (j = 0; j < 6; j++)
            rows[i][j] = summarize(start + j).steps + (j ? rows[i][j - 1] : 0);
    }
    printf("%d %d\n", rows[1][5], rows[COUNT - 1][5]);

    int deck[16];
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
        for (j = 0; j < 16; j++)
            deck[j] = rand() % 52;
        printf("%d ", count_inversions(deck, 16));
    }
    printf("%d %d %d\n", j, deck[3], rand());
}

static void run_readers(void)
{
    FILE *file = fopen("records.txt", "w+");
    for (int i = 0; i < 3 * COUNT; i++)
        fprintf(file, "%d %d\n", i == COUNT ? -1 : 37 * i, i * i);
    rewind(file);

    int first, second;
#pragma DOALL
    while (read_pair(file, &first, &second)) {
        if (first < 0)
            break;
        printf("%d ", summarize(first + second).steps);
    }
    printf("at %ld\n", ftell(file));

    /* Only the costly work decides where reading stops. */
    char line[64];
#pragma DOALL
    while (fgets(line, sizeof line, file)) {
        char *newline = strchr(line, '\n');
        if (newline)
            *newline = '\0';
        if (count_repeats(line) >= 5)
            break;
    }
    printf("'%s' at %ld\n", line, ftell(file));
    fclose(file);

    long n;
#pragma DOALL
    while (scanf("%ld", &n) == 1 && n != 0)
        printf("%ld ", summarize(n).peak);
    printf("then %s", fgets(line, sizeof line, stdin));
}

int main(void)
{
    struct generator *generator = calloc(1, sizeof *generator);
    run_generators(generator);
    free(generator);
    run_readers();
    return 0;
}

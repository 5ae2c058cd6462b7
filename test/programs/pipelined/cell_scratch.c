// Block Gauss-Seidel sweeps over the planes of a grid. Each cell solves a small
// system in an array that is declared outside the nest.
#include <stdio.h>

enum { N = 40, PLANE_COUNT = 5 };

static double grid[N][N][PLANE_COUNT][2];

static void sweep_plane(int k) {
  double matrix[2][2];
#pragma DOALL
  for (int i = 1; i < N; i++)
    for (int j = N - 2; j >= 0; j--) {
      for (int m = 0; m < 2; m++) {
        matrix[m][0] = 4 * (m == 0) + grid[i - 1][j][k][m] / 8;
        matrix[m][1] = 4 * (m == 1) + grid[i][j + 1][k][m] / 8;
      }
      double factor = matrix[1][0] / matrix[0][0];
      matrix[1][1] -= factor * matrix[0][1];
      grid[i][j][k][1] =
          (grid[i][j][k - 1][1] + 1 - factor * grid[i][j][k][0]) / matrix[1][1];
      grid[i][j][k][0] =
          (grid[i][j][k][0] + 1 - matrix[0][1] * grid[i][j][k][1]) / matrix[0][0];
    }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < PLANE_COUNT; k++)
        grid[i][j][k][0] = grid[i][j][k][1] = (3 * i + 5 * j + k) % 7;
  for (int step = 0; step < 3; step++)
    for (int k = 1; k < PLANE_COUNT; k++)
      sweep_plane(k);
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      sum += (i + 2 * j) * grid[i][j][PLANE_COUNT - 1][(i + j) % 2];
  printf("%a\n", sum);
  return 0;
}

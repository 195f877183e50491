/* The body of benchmarks/compiled.py, over the same layout: one array for each field. */
#include <stddef.h>

void bounce(size_t count, double *restrict px, double *restrict py, double *restrict vx,
            const double *restrict vy, double dt, double wall) {
    for (size_t i = 0; i < count; i++) {
        px[i] += vx[i] * dt;
        py[i] += vy[i] * dt;
        if (px[i] > wall) vx[i] = -vx[i];
    }
}

#include <stdio.h>

#include "offload/offload_mempool.h"

int run_batch(void);

static void print(const char* text, int length, int unit) {
  if (unit == 6) printf("%.*s", length, text);
}

int main(void) {
  const int wrong = run_batch();
  offload_mempool_stats_print(5, print, 6);
  return wrong != 0;
}

#include "../common/grid_library.h"

typedef void grid_cpu_task_list;

void grid_cpu_create_task_list(int ortho, ...);
void grid_cpu_free_task_list(grid_cpu_task_list* list);
void grid_cpu_collocate_task_list(const grid_cpu_task_list* list, ...);
void grid_cpu_integrate_task_list(const grid_cpu_task_list* list, ...);

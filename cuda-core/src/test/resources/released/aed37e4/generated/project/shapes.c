#include "include/shapes.h"

int64_t shapes_area_v2(const shape *of) { return of->size.width * of->size.height + of->code; }

extent shapes_grow(extent from, uint8_t by) { return (extent){from.width + by, from.height + by}; }

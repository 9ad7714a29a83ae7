#include <stdint.h>

#define SHAPES_VERSION 3
#define SHAPES_NAME "shapes"
#define SHAPES_SCALE 1.5f
#define shapes_area shapes_area_v2

typedef enum { SHAPE_BOX, SHAPE_DISC = 4 } shape_kind;
typedef struct { int32_t width, height; } extent;
typedef struct {
  shape_kind kind;
  extent size;
  union { int32_t code; float weight; };
  uint8_t colour[3];
} shape;

int64_t shapes_area_v2(const shape *of);
extent shapes_grow(extent from, uint8_t by);

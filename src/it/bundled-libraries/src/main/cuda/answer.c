#include <omp.h>
#include "it_Answer.h"

JNIEXPORT jint JNICALL Java_it_Answer_value(JNIEnv *env, jclass type) {
  return 41 + omp_get_num_threads();
}

#include "it_LibrariesTest.h"
#include "step.h"

int first(void);

JNIEXPORT jint JNICALL Java_it_LibrariesTest_value(JNIEnv *env, jclass type) {
  return first() + STEP;
}

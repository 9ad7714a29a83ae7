#include "stored_Main.h"

JNIEXPORT jint JNICALL Java_stored_Main_value(JNIEnv *env, jclass type) {
#ifdef HAVE_CUDA
  return BASE + stored_Main_STEP + 100;
#else
  return BASE + stored_Main_STEP;
#endif
}

#include <jni.h>

JNIEXPORT jint JNICALL Java_small_Lib_answer(JNIEnv* env, jclass type) { return 41; }

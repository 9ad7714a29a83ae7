#include "it_Gather.h"

JNIEXPORT jint JNICALL Java_it_Gather_value(JNIEnv*, jclass) { return 1; }

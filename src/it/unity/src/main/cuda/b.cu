#include "it_Answer.h"

int part();

JNIEXPORT jint JNICALL Java_it_Answer_value(JNIEnv *, jclass) { return part() + 2; }
